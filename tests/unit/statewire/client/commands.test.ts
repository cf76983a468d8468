import { describe, expect, test } from "vitest";
import { drain } from "../../../support/fake-runtime.ts";
import { watch } from "../../../support/scripted-transport.ts";
import { quotaError, TestStorage } from "../../../support/test-storage.ts";
import { start } from "./start.ts";

const LOST = { fate: "lost", cause: "session-lost" };

describe("verdicts", () => {
  test.each([
    ["result", { payload: 3 }, { result: 3 }],
    ["rejected", { code: "no", message: "m", payload: [1] }, { code: "no", message: "m", payload: [1] }],
    ["failed", { message: "m" }, { message: "m" }],
    ["crashed", {}, {}],
    ["expired", {}, {}],
  ])("%s", async (type, answer, expected) => {
    const { host, call } = start();
    const outcome = call("a");
    await host.hello({ seq: 6 });
    await host.answer(7, undefined, { dur: true });
    await host.answer(7, "applied");
    await host.answer(99, "result");
    expect([host.sent(), outcome.now]).toEqual([["7:a"], "pending"]);
    await host.answer(7, type, answer);
    expect(outcome.now).toEqual(type === "result" ? expected : { fate: type, cause: "server", ...expected });
  });

  test("next holds answers until their state has come", async () => {
    const { host, call } = start();
    const outcome = call("a");
    await host.hello();
    await host.packet({ cmd: [{ protocol: "default", seq: 1, type: "result" }], next: true });
    await host.packet({ idle: true });
    expect(outcome.now).toBe("pending");
    await host.packet({ ops: [] });
    expect(outcome.now).toEqual({});
  });

  test("what cannot be sent is refused before it is stored", async () => {
    const { session, host, call } = start();
    const outcomes = [call("a", () => {}), call("a", "x".repeat(8 * 2 ** 20)), watch(session.invoke("other", "a", []))];
    await host.hello();
    expect(outcomes.map(({ now }) => now.message ?? now)).toEqual([
      "statewire: cannot send a function at [0]",
      { fate: "aborted", cause: "quota" },
      "statewire: protocol other was not negotiated",
    ]);
    expect(host.sent()).toEqual([]);
  });

  test("no more than 256 are in flight", async () => {
    const { host, call } = start();
    for (let i = 0; i < 300; i++) call("a");
    await host.hello();
    expect([host.last.frames.length, host.sent().length]).toEqual([1, 256]);
    await host.answer(1, "result");
    expect(host.sent()).toEqual(["257:a"]);
  });
});

describe("reconnecting", () => {
  test("every command without a verdict is resent under its own number", async () => {
    const { host, call } = start();
    const [a, , c] = [call("a"), call("b"), call("c"), call("d")];
    await host.hello();
    await host.answer(2, "result", { dur: true });
    await host.drop();
    await host.hello({ seq: 3, cmd: [{ protocol: "default", seq: 3, type: "result" }] });
    expect(host.last.frames).toHaveLength(2);
    expect([host.sent(), a.now, c.now]).toEqual([["1:a", "4:d"], "pending", {}]);
  });

  test("a hello never lowers the numbering", async () => {
    const { host, call } = start();
    await host.hello({ seq: 4 });
    await host.drop();
    call("a");
    await host.hello({ seq: 0 });
    expect(host.sent()).toEqual(["5:a"]);
  });

  test("a refusal for capacity is waited out, whatever is refused meanwhile", async () => {
    const { host, runtime, call } = start();
    call("a");
    call("b");
    await host.hello();
    host.sent();
    await host.refuse(1, 250);
    call("c");
    await host.refuse(1);
    await runtime.advance(249);
    expect(host.sent()).toEqual([]);
    await runtime.advance(1);
    expect(host.sent()).toEqual(["2:b", "3:c"]);
  });

  test("a refusal that the stream overtook loses nothing", async () => {
    const { host, call } = start();
    const [, b] = [call("a"), call("b")];
    await host.hello();
    await host.answer(1, "result", { dur: true });
    host.sent();
    await host.refuse(0);
    expect([host.sent(), b.now]).toEqual([["2:b"], "pending"]);
    await host.refuse(0);
    expect(host.attaches).toHaveLength(2);
  });
});

describe("a host that lost its record", () => {
  test("commands first sent after the loss are numbered anew", async () => {
    const { host, call } = start();
    await host.hello({ seq: 4 });
    await host.drop();
    await host.hello();
    const [a] = [call("a"), call("b")];
    await host.refuse(0);
    expect(host.sent()).toEqual(["5:a", "6:b", "1:a", "2:b"]);
    await host.answer(1, "result");
    expect(a.now).toEqual({});
  });

  test("one from before it is lost, and takes the lane's queue with it", async () => {
    const { session, host, call } = start();
    await host.hello({ seq: 4 });
    const a = call("a");
    await host.drop();
    const [b, held] = [call("b"), watch(session.invoke("default", "c", [], { hold: true }))];
    await host.hello();
    await host.refuse(0);
    expect([a.now, b.now, held.now]).toEqual([LOST, LOST, LOST]);
    call("d");
    await drain();
    expect(host.sent()).toEqual(["5:a", "6:b", "1:d"]);
  });

  test("a number 1 that it had admitted is not run again", async () => {
    const { host, call } = start();
    const a = call("a");
    await host.hello();
    await host.answer(1, undefined, { dur: true });
    await host.drop();
    await host.hello();
    expect([host.sent(), a.now]).toEqual([[], LOST]);
  });
});

describe("ephemeral lanes", () => {
  test.each([
    ["without storage", undefined],
    ["beside a stored session", new TestStorage()],
  ])("%s a command is sent once, and numbering restarts with each attach", async (_, storage) => {
    const { host, call } = start({ storage });
    const a = call("a");
    await host.hello({ record: "ephemeral" });
    expect(host.sent()).toEqual(["1:a"]);
    await host.drop();
    const b = call("b");
    await host.hello({ record: "ephemeral" });
    expect([host.sent(), a.now]).toEqual([["1:b"], { fate: "lost", cause: "stream-gone" }]);
    await host.refuse(0);
    expect(host.sent()).toEqual(["1:b"]);
    await host.answer(1, "result");
    expect(b.now).toEqual({});
    expect(storage?.stored.lanes.default.outbox ?? []).toEqual([]);
  });
});

describe("storage", () => {
  test("nothing is dialed before the record is loaded, or sent before it is stored", async () => {
    const storage = new TestStorage();
    let load;
    storage.ready = new Promise((resolve) => {
      load = resolve;
    });
    const { host, call } = start({ storage });
    await drain();
    expect(host.attaches).toEqual([]);
    storage.stored = { clientId: "kept", lanes: {} };
    load();
    await host.hello();
    const resume = storage.pause();
    call("a");
    await drain();
    expect([host.last.request.clientId, host.sent()]).toEqual(["kept", []]);
    resume();
    await drain();
    expect([host.sent(), storage.writes.length]).toEqual([["1:a"], 1]);
  });

  test("the next session sends what this one left, so none of it is called aborted", async () => {
    const storage = new TestStorage();
    const first = start({ storage });
    await first.host.hello();
    const a = first.call("a");
    await first.host.drop();
    const b = first.call("b");
    await drain();
    first.end.abort();
    const { host } = start({ storage: storage.reopened() });
    await host.hello({ seq: 1 });
    expect(host.sent()).toEqual(["1:a", "2:b"]);
    expect([a.now, b.now]).toEqual(Array(2).fill({ fate: "lost", cause: "unmount" }));
  });

  test("without storage, the end of a session aborts what was never sent", async () => {
    const { host, call, end } = start();
    await host.hello();
    const a = call("a");
    await host.drop();
    const b = call("b");
    await drain();
    end.abort();
    const c = call("c");
    await drain();
    expect([a, b, c].map(({ now }) => `${now.fate} ${now.cause}`)).toEqual([
      "lost unmount",
      "aborted unmount",
      "aborted unmount",
    ]);
  });

  test("no room refuses one command, and any other failure stops the session", async () => {
    const storage = new TestStorage();
    const { session, host, call } = start({ storage });
    await host.hello();
    storage.gate = () => Promise.reject(quotaError());
    const a = call("a");
    await drain();
    expect([a.now, session.connection.status]).toEqual([{ fate: "aborted", cause: "quota" }, "connected"]);
    storage.gate = () => Promise.reject(new Error("disk on fire"));
    const b = call("b");
    await drain();
    expect(session.connection).toMatchObject({ status: "stopped", reason: "storage-error", message: "disk on fire" });
    expect([b.now.fate, host.sent()]).toEqual(["aborted", []]);
  });
});
