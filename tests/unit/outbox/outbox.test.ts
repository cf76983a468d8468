import { describe, expect, test, vi } from "vitest";
import { memoryStorage } from "../../../lib/outbox/memory.ts";
import { Outbox } from "../../../lib/outbox/outbox.ts";
import { stampReady } from "../../../lib/outbox/stamping.ts";
import { drain, FakeRuntime } from "../../support/fake-runtime.ts";
import { quotaError, SharedRecord, TestStorage } from "../../support/test-storage.ts";

async function open(storage = new TestStorage()) {
  const outbox = await Outbox.open(storage, new FakeRuntime());
  return {
    outbox,
    storage,
    add: (id, more = {}) => outbox.enqueue({ id, protocol: "p", command: { method: "say", params: [id] }, ...more }),
    shown: () => outbox.entries.map(({ id, state }) => `${id}:${state}`).join(" "),
    drive(rules) {
      outbox.drive((draft) => stampReady(draft, "p", rules), new AbortController().signal);
      return outbox.flush();
    },
  };
}

describe("writes", () => {
  test("an entry is neither shown nor accepted until it is durable", async () => {
    const { storage, add, shown } = await open();
    const resume = storage.pause();
    const accepted = vi.fn();
    add("a").then(accepted);
    await drain();
    expect([shown(), accepted.mock.calls]).toEqual(["", []]);
    resume();
    await drain();
    expect([shown(), accepted.mock.calls]).toEqual(["a:queued", [["a"]]]);
  });

  test("a failed write changes nothing, and the next one works", async () => {
    const { outbox, storage, add, shown, drive } = await open();
    await drive();
    storage.gate = () => Promise.reject(quotaError());
    await expect(add("a")).rejects.toHaveProperty("name", "QuotaExceededError");
    expect([shown(), outbox.preview.lanes, storage.stored]).toEqual(["", {}, null]);
    storage.gate = () => {};
    await add("b");
    expect(outbox.stamps("p")).toMatchObject([{ id: "b", stamp: { seq: 1 } }]);
  });

  test("verbs share a write, and one that fails takes no other with it", async () => {
    const { outbox, storage, add, shown } = await open();
    await Promise.all([add("a"), add("b")]);
    expect(storage.writes).toHaveLength(1);
    storage.gate = ({ lanes }) => lanes.p.outbox.some(({ id }) => id === "big") && Promise.reject(quotaError());
    const outcomes = await Promise.allSettled([outbox.hold("a"), add("big"), outbox.hold("gone"), add("c")]);
    expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "rejected", "fulfilled"]);
    expect(shown()).toBe("a:held b:queued c:queued");
  });

  test("enqueue, its rider and its stamp are one write", async () => {
    const { storage, add, drive } = await open();
    await drive({ prepare: () => ({ type: "send", command: { method: "wire", params: [7] } }) });
    await add("a", { rider: "consume the draft" });
    const stamp = { id: "a", seq: 1, method: "say", params: ["a"], wire: { method: "wire", params: [7] } };
    expect(storage.writes).toMatchObject([
      { record: { lanes: { p: { commands: [stamp] } } }, riders: ["consume the draft"] },
    ]);
  });

  test("an id that is there already adds nothing", async () => {
    const { add, shown, drive } = await open();
    await Promise.all([add("a"), add("a")]);
    await drive();
    await add("a");
    expect(shown()).toBe("a:sending");
  });

  test("a write shares every entry that it did not change, and never alters an earlier record", async () => {
    const { outbox, add } = await open();
    await Promise.all(["a", "b", "c"].map((id) => add(id)));
    const [before, entries, copy] = [outbox.record, outbox.entries, structuredClone(outbox.record)];
    await outbox.hold("b");
    expect(outbox.record.lanes.p.outbox.map((entry, i) => entry === before.lanes.p.outbox[i])).toEqual([
      true,
      false,
      true,
    ]);
    expect(outbox.entries.map((entry, i) => entry === entries[i])).toEqual([true, false, true]);
    expect(before).toEqual(copy);
  });

  test("everything survives a reopening", async () => {
    const { outbox, storage, add, drive } = await open();
    await Promise.all([add("a"), add("b", { held: true, localMeta: { why: 1 } })]);
    await drive();
    const again = await open(storage.reopened());
    expect([again.outbox.clientId, again.outbox.entries]).toEqual([outbox.clientId, outbox.entries]);
  });

  test("a record that cannot be loaded is not overwritten", async () => {
    const storage = Object.assign(new TestStorage(), { load: () => JSON.parse("{") });
    await expect(open(storage)).rejects.toThrow(SyntaxError);
    expect(storage.writes).toEqual([]);
  });

  test("page memory says that it is not durable", async () => {
    const { outbox, add } = await open(memoryStorage());
    await add("a");
    expect(outbox.entries[0].durable).toBe(false);
  });

  test("sharers agree on the client id and lose none of each other's writes", async () => {
    const shared = new SharedRecord();
    const [one, two] = await Promise.all([open(shared.sharer("1")), open(shared.sharer("2"))]);
    await Promise.all([one.add("a"), two.add("b"), one.add("c")]);
    expect(one.outbox.clientId).toBe(two.outbox.clientId);
    expect(shared.record.lanes.p.outbox.map(({ id }) => id).sort()).toEqual(["a", "b", "c"]);
  });
});

describe("the user's verbs", () => {
  test.each(["hold", "release", "remove"])("%s refuses an entry that is gone or in flight", async (verb) => {
    const { outbox, add, drive } = await open();
    await Promise.all([add("a"), drive()]);
    await expect(outbox[verb]("x")).rejects.toMatchObject({ code: "no-entry", message: "outbox: no entry x" });
    await expect(outbox[verb]("a")).rejects.toMatchObject({ code: "in-flight", message: "outbox: a is in flight" });
  });

  test("update replaces params and localMeta, and no other part of the command", async () => {
    const { outbox, add } = await open();
    await add("a", { localMeta: 1 });
    await outbox.update("a", ({ localMeta }) => ({ localMeta: localMeta + 1, command: { params: ["edited"] } }));
    expect(outbox.entries).toMatchObject([{ localMeta: 2, command: { method: "say", params: ["edited"] } }]);
    await expect(outbox.update("a", () => ({ command: { method: "x", params: [] } }))).rejects.toThrow(
      "outbox: a patch may only replace command.params",
    );
  });

  test("any number of entries can be placed between two others", async () => {
    const { outbox, add } = await open();
    await Promise.all([add("first"), add("last")]);
    const ids = Array.from({ length: 120 }, (_, i) => `m${i}`);
    for (const id of ids) await add(id, { before: "last" });
    await Promise.all([add("front", { before: "first" }), add("end", { after: "last" })]);
    expect(outbox.entries.map(({ id }) => id)).toEqual(["front", "first", ...ids, "last", "end"]);
    await expect(add("x", { after: "first", before: "last" })).rejects.toThrow("not both");
    await expect(add("x", { after: "gone" })).rejects.toThrow("outbox: no entry gone");
  });
});

describe("order", () => {
  const canOvertake = (entry, ahead) =>
    entry.id === "stop" || (ahead.state === "held" && ahead.localMeta !== "unknown");

  test("without canOvertake a held entry blocks every later one", async () => {
    const { outbox, add, shown, drive } = await open();
    await Promise.all([add("a"), add("b", { held: true }), add("c"), drive()]);
    expect(shown()).toBe("a:sending b:held c:queued");
    await outbox.release("b");
    expect(shown()).toBe("a:sending b:sending c:sending");
  });

  test("messages pass one that the user held, wait behind an unknown outcome, and a stop passes everything", async () => {
    const { outbox, add, shown, drive } = await open();
    await Promise.all([add("a", { held: true }), add("b"), add("c"), drive({ canOvertake, maxInFlight: 1 })]);
    expect(shown()).toBe("b:sending a:held c:queued");
    await add("stop");
    expect(shown()).toBe("b:sending stop:sending a:held c:queued");
    await Promise.all([outbox.settle("stop"), outbox.settleHeld("b", "unknown")]);
    expect(shown()).toBe("a:held b:held c:queued");
    await outbox.remove("b");
    expect(shown()).toBe("c:sending a:held");
  });

  test("stamps go back to their places in whatever order they fail, without what was frozen", async () => {
    const { outbox, storage, add, shown, drive } = await open();
    const prepare = () => ({ type: "send", command: { method: "wire", params: [] } });
    await Promise.all([add("a"), add("b"), add("c"), add("d", { held: true }), drive({ prepare })]);
    for (const id of ["b", "c", "a"]) await outbox.settleHeld(id, `why ${id}`);
    expect(shown()).toBe("a:held b:held c:held d:held");
    expect(storage.stored.lanes.p.outbox[0]).toMatchObject({ localMeta: "why a", method: "say" });
    expect(storage.stored.lanes.p.outbox[0]).not.toHaveProperty("wire");
  });

  test("an entry that is freed gets a new number", async () => {
    const { outbox, add, drive } = await open();
    await Promise.all([add("a"), drive()]);
    await outbox.unstamp("a");
    expect(outbox.stamps("p")).toMatchObject([{ id: "a", stamp: { seq: 2 } }]);
  });

  test("prepare can drop, hold or delay an entry", async () => {
    const { add, shown, drive } = await open();
    await Promise.all(["drop", "hold", "send", "wait", "send too"].map((id) => add(id)));
    await drive({ canOvertake, prepare: ({ id }) => ({ type: id.split(" ")[0] }) });
    expect(shown()).toBe("send:sending hold:held wait:queued send too:queued");
  });

  test("a write asks about each waiting entry once, however many wait", async () => {
    const { outbox, add, drive } = await open();
    const counted = vi.fn(canOvertake);
    await Promise.all([
      ...Array.from({ length: 1000 }, (_, i) => add(`m${i}`)),
      drive({ canOvertake: counted, maxInFlight: 1 }),
    ]);
    counted.mockClear();
    await outbox.settle("m0");
    expect(outbox.stamps("p")).toMatchObject([{ id: "m1" }]);
    expect(counted.mock.calls.length).toBeLessThan(1000);
  });
});
