import { expect, test, vi } from "vitest";
import { drain } from "../../../support/fake-runtime.ts";
import { TestStorage } from "../../../support/test-storage.ts";
import { start } from "./start.ts";

function startWith(hooks, storage = new TestStorage()) {
  const sender = { decide: vi.fn(() => ({ type: "settle" })), ...hooks };
  const started = start({ storage, sender });
  const { outbox } = started;
  return {
    ...started,
    storage,
    outcomes: () => sender.decide.mock.calls.map(([{ id }, { type, failure }]) => `${id}:${failure?.fate ?? type}`),
    add: (id) => outbox.enqueue({ id, protocol: "default", command: { method: id, params: [] } }),
    shown: () => outbox.entries.map(({ id, state }) => `${id}:${state}`).join(" "),
  };
}

test("prepare sees the fresh snapshot once, and expand runs for every transmission without being stored", async () => {
  const { session, host, storage, add } = startWith({
    prepare: () => ({ type: "send", command: { method: "wire", params: [session.state.count] } }),
    expand: async ({ method, params }) => ({ method, params: [...params, "bytes \ud83d \\ud83d"] }),
  });
  await add("a");
  await host.hello({ value: { count: 7 } });
  await host.drop();
  await host.hello({ seq: 1, value: { count: 8 } });
  const params = host.attaches.map(({ frames }) => frames[0].cmd[0].params);
  expect(params).toEqual(Array(2).fill([7, "bytes \ufffd \\ud83d"]));
  expect(storage.stored.lanes.default.commands).toMatchObject([{ method: "a", wire: { params: [7] } }]);
});

test("an entry that was told to wait goes when the state allows, and no packet before that costs a write", async () => {
  const { session, host, outbox, add } = startWith({
    prepare: () => ({ type: session.state.count > 1 ? "send" : "wait" }),
  });
  await add("a");
  await host.hello();
  const transact = vi.spyOn(outbox, "transact");
  await host.packet({ ops: [{ op: "replace", path: ["count"], value: 1 }] });
  expect([host.sent(), transact.mock.calls]).toEqual([[], []]);
  await host.packet({ ops: [{ op: "replace", path: ["count"], value: 2 }] });
  expect(host.sent()).toEqual(["1:a"]);
});

test("a stamp stays on disk, and keeps the next one waiting, until it is decided", async () => {
  let decided;
  const decide = () =>
    new Promise((resolve) => {
      decided = resolve;
    });
  const { host, outbox, storage, add, shown } = startWith({ maxInFlight: 1, decide });
  await Promise.all([add("a"), add("b")]);
  await host.hello();
  await host.answer(1, "expired");
  await host.drop();
  await host.hello({ seq: 1 });
  expect([shown(), host.sent()]).toEqual(["a:sending b:queued", []]);
  const writes = storage.writes.length;
  decided({ type: "hold", localMeta: "unknown" });
  await drain();
  expect([shown(), outbox.entries[0].localMeta, storage.writes.length]).toEqual([
    "a:held b:queued",
    "unknown",
    writes + 1,
  ]);
});

test("retry frees a refused entry for a new stamp", async () => {
  const { host, add } = startWith({ decide: () => ({ type: "retry" }) });
  await add("a");
  await host.hello();
  await host.answer(1, "rejected");
  expect(host.sent()).toEqual(["1:a", "2:a"]);
});

test.each([
  ["retry", ["1:a"], "a:sending"],
  ["settle", [], ""],
  ["hold", [], "a:held"],
])("a stamp that a hello does not count is asked about before it is resent: %s", async (type, sent, left) => {
  const first = startWith();
  await first.add("a");
  await first.host.hello();
  const { host, shown, outcomes } = startWith({ decide: vi.fn(() => ({ type })) }, first.storage.reopened());
  await host.hello();
  expect([outcomes(), host.sent(), shown()]).toEqual([["a:unconfirmed"], sent, left]);
});

test("after a lost record each doubtful stamp is decided, and the rest are numbered anew", async () => {
  const decide = vi.fn((_, { type }) => ({ type: type === "unconfirmed" ? "retry" : "settle" }));
  const { host, add, outcomes } = startWith({ decide });
  await host.hello({ seq: 4 });
  await add("a");
  await host.drop();
  await add("b");
  await host.hello();
  await host.refuse(0);
  expect(outcomes()).toEqual(["a:unconfirmed", "a:lost"]);
  expect(host.sent()).toEqual(["5:a", "6:b", "1:b"]);
});

test("a stamp that was cleared only for a resend gets no new number when a gap comes meanwhile", async () => {
  let cleared;
  const slow = new Promise((resolve) => {
    cleared = resolve;
  });
  const decide = vi.fn(({ id }, { type }) =>
    type !== "unconfirmed" ? { type: "hold" } : id === "a" ? { type: "retry" } : slow,
  );
  const { host, add, shown } = startWith({ decide });
  await host.hello({ seq: 4 });
  await Promise.all([add("a"), add("b")]);
  await host.drop();
  await host.hello();
  await host.refuse(0);
  cleared({ type: "retry" });
  await drain();
  expect([host.sent(), shown()]).toEqual([["5:a"], "a:held b:held"]);
});

test("an entry that cannot be expanded leaves a hole that the next one closes", async () => {
  const expand = (command) => (command.method === "a" ? Promise.reject(new Error("no such blob")) : command);
  const { host, add, outcomes } = startWith({ expand });
  await Promise.all([add("a"), add("b")]);
  await host.hello();
  await host.refuse(0);
  expect([outcomes(), host.sent()]).toEqual([["a:unsendable"], ["2:b", "1:b"]]);
});

test("a decision that throws is asked for again on a new attach", async () => {
  const decide = vi.fn(() => ({ type: "settle" })).mockRejectedValueOnce(new Error("lookup cut off"));
  const { host, add, shown } = startWith({ decide });
  await add("a");
  await host.hello();
  await host.answer(1, "expired");
  await host.hello({ seq: 1 });
  expect([host.attaches.length, host.sent(), shown()]).toEqual([2, ["1:a"], "a:sending"]);
  await host.answer(1, "expired");
  expect(shown()).toBe("");
});

test("neither a stop nor a failing disk costs an entry", async () => {
  const { session, host, runtime, storage, add, shown } = startWith();
  await Promise.all([add("a"), add("b")]);
  await host.hello();
  storage.gate = () => Promise.reject(new Error("disk"));
  await host.answer(1, "result");
  expect([shown(), session.connection.status]).toEqual(["a:sending b:sending", "connected"]);
  storage.gate = () => {};
  await runtime.advance(1000);
  await host.packet({ fin: { reason: "forbidden" } });
  expect(shown()).toBe("b:sending");
});
