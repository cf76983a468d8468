import { describe, expect, it, vi } from "vitest";
import { entry, keyValue, mapBackend, mount, open, send, storedText } from "./support.ts";

const QUOTA = { name: "QuotaExceededError" };
const BIG = "x".repeat(1000);
const failure = { fate: "crashed", cause: "server" };
const failed = (id, ts = 1) => ({ id, method: "send", params: [BIG], ts, seq: 1, failure, localMeta: id });
const done = (id, ts = 1) => ({ id, method: "send", params: [], ts, result: { value: [BIG] } });
const ago = (ms) => ({ savedAt: Date.now() - ms });

function shelf(records, options) {
  const backend = mapBackend(options);
  for (const [key, text] of Object.entries(records)) backend.items.set(`n:ann:${key}`, text);
  const onEvict = vi.fn();
  return {
    backend,
    onEvict,
    open: (options) => open(keyValue(backend, { onEvict, ...options })),
    evicted: () => onEvict.mock.calls.map(([{ key, reason }]) => `${key} ${reason}`),
    inbox: (key) => JSON.parse(backend.items.get(`n:ann:${key}`)).lanes.p.inbox,
  };
}

describe("limits", () => {
  it.each([{ outboxEntries: 1 }, { recordBytes: 300 }, { totalBytes: 300 }])(
    "%j refuses a new entry and changes nothing, but lets a stamp and a settlement land",
    async (limits) => {
      const { backend, open } = shelf({});
      const { outbox } = await open({ limits });
      await outbox.enqueue(send("1"));
      const before = new Map(backend.items);
      await expect(outbox.enqueue(send("2", BIG))).rejects.toMatchObject(QUOTA);
      expect(backend.items).toEqual(before);
      await outbox.transact((draft) => draft.stamp("1", { method: "send", params: [BIG] }));
      expect(backend.size()).toBeGreaterThan(1000);
      await outbox.settle("1");
      await outbox.enqueue(send("3"));
    },
  );

  it("counts bytes, not characters", async () => {
    const { outbox } = await shelf({}).open({ limits: { recordBytes: 600 } });
    await expect(outbox.enqueue(send("1", "漢".repeat(200)))).rejects.toMatchObject(QUOTA);
  });

  it("drops payloads until the record fits: failures before results, oldest first", async () => {
    const { open, inbox } = shelf({ own: storedText({ inbox: [done("a", 1), failed("b", 3), failed("c", 2)] }) });
    const compacted = () => inbox("own").flatMap(({ id, compacted }) => (compacted ? id : []));
    const { outbox } = await open({ limits: { recordBytes: 2900 } });
    await outbox.enqueue(send("1"));
    expect(compacted()).toEqual(["c"]);
    await outbox.enqueue(send("2", BIG));
    expect(compacted()).toEqual(["b", "c"]);
    await outbox.enqueue(send("3", BIG));
    expect(inbox("own").slice(0, 2)).toEqual([
      { ...done("a"), result: { value: [] }, compacted: true },
      { ...failed("b", 3), params: [], compacted: true },
    ]);
  });

  it.each([false, true])("counts the principal's other records as they stand (asynchronous: %s)", async (async) => {
    const { backend, open } = shelf({}, { async });
    backend.items.set("n:bob:big", BIG + BIG);
    const limits = { totalBytes: 2000 };
    const [a, b] = [await open({ key: "a", limits }), await open({ key: "b", limits })];
    const outcomes = await Promise.allSettled([a, b].map(({ outbox }) => outbox.enqueue(send("1", BIG))));
    expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected"]);
    await a.outbox.remove("1");
    await b.outbox.enqueue(send("1", BIG));
  });
});

describe("retention", () => {
  it("evicts what is corrupt, expired, or empty and past the count, and nothing of others", async () => {
    const { backend, open, evicted } = shelf({
      torn: "{",
      newest: storedText({}, ago(1000)),
      empty: storedText({}, ago(2000)),
      waiting: storedText({ outbox: [entry("1")] }, ago(3000)),
      old: storedText({ outbox: [entry("1")] }, ago(9e6)),
      malformed: "{}",
      own: storedText({}, ago(9e6)),
    });
    backend.items.set("n:bob:torn", "{").set("other:ann:torn", "{");
    const onError = vi.fn();
    const { outbox } = await open({ retention: { maxAgeMs: 1e6, maxEntries: 2 }, onError });
    await outbox.enqueue(send("1"));
    await expect.poll(evicted).toEqual(["empty overflow", "old expired", "torn corrupt"]);
    expect([backend.items.size, onError.mock.calls.length]).toEqual([6, 1]);
  });

  it("never touches a record that is mounted here or used elsewhere", async () => {
    const old = storedText({}, ago(9e6));
    const { backend, open, evicted } = shelf({ here: old, elsewhere: old, unused: old });
    backend.withUnused = async (key, action) => key.endsWith("elsewhere") || action();
    mount(keyValue(backend, { key: "here" }));
    await open({ retention: { maxAgeMs: 1 } });
    await expect.poll(evicted).toEqual(["unused expired"]);
  });

  it("reports what went with a record", async () => {
    const date = { params: ["2027-01-01T00:00:00.000Z"], meta: [{ path: [0], type: "date" }] };
    const lane = { inbox: [done("a")], commands: [entry("b", { seq: 4 })], outbox: [entry("c", date)] };
    const { open, onEvict } = shelf({ old: storedText(lane, ago(9e6)) });
    await open({ retention: { maxAgeMs: 1 } });
    const settled = { protocol: "p", status: "settled" };
    await expect
      .poll(() => onEvict.mock.calls[0]?.[0].dropped)
      .toMatchObject([
        { ...settled, id: "a", result: BIG },
        { ...settled, id: "b", seq: 4, failure: { fate: "lost", cause: "session-lost" } },
        { ...settled, id: "c", params: [new Date("2027-01-01")], failure: { fate: "aborted", cause: "removed" } },
      ]);
  });
});

describe("under pressure", () => {
  const records = () => ({
    unsent: storedText({ outbox: [entry("1")] }, ago(5000)),
    settled: storedText({ inbox: [failed("a")] }, ago(4000)),
    empty2: storedText({}, ago(1000)),
    empty1: storedText({}, ago(2000)),
  });
  const order = ["empty1 quota", "empty2 quota", "settled quota", "unsent quota"];

  describe.each(["totalBytes", "the backend's quota"])("from %s", (source) => {
    it.each([
      [0, 2, false],
      [900, 2, true],
      [1200, 3],
      [1400, 4],
    ])("a send of %i characters evicts the %i records least missed", async (length, count, compacted) => {
      const { backend, open, evicted, inbox } = shelf(records(), { async: true });
      const room = backend.size();
      if (source !== "totalBytes") backend.capacity = room;
      const { outbox } = await open({ retention: {}, limits: source === "totalBytes" ? { totalBytes: room } : {} });
      await outbox.enqueue(send("1", "x".repeat(length)));
      expect(evicted()).toEqual(order.slice(0, count));
      if (count === 2) expect(inbox("settled")[0].compacted ?? false).toBe(compacted);
    });
  });

  it("evicts nothing without retention, or for a send that could never fit", async () => {
    const { backend, open, evicted } = shelf(records());
    const limits = { totalBytes: backend.size() };
    await expect((await open({ limits })).outbox.enqueue(send("1"))).rejects.toMatchObject(QUOTA);
    const { outbox } = await open({ limits, retention: {} });
    await expect(outbox.enqueue(send("1", BIG + BIG))).rejects.toMatchObject(QUOTA);
    expect(evicted()).toEqual([]);
  });

  it("refuses a send on a full synchronous backend, makes room for the next, and retries other writes", async () => {
    const { backend, open, evicted } = shelf(records());
    backend.capacity = backend.size();
    const { outbox } = await open({ retention: {} });
    await expect(outbox.enqueue(send("1"))).rejects.toMatchObject(QUOTA);
    expect(evicted()).toEqual(order.slice(0, 2));
    await outbox.enqueue(send("1"));
    await outbox.update("1", () => ({ localMeta: "x".repeat(1200) }));
    expect(evicted()).toEqual(order.slice(0, 3));
  });

  it("fails as a storage error once nothing is left to free", async () => {
    const { backend, open } = shelf({}, { async: true });
    backend.capacity = 10;
    const { outbox } = await open({ retention: {} });
    await expect(outbox.enqueue(send("1"))).rejects.toMatchObject({ name: "Error", cause: QUOTA });
  });
});
