import { createTapRoot, resource, useResource, withKey } from "@assistant-ui/tap";
import { createElement, useState } from "react";
import { renderToString } from "react-dom/server";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import {
  StatewireClient,
  StatewireOver,
  StatewireResource,
  StatewireSendError,
  useStatewire,
} from "../../../../lib/exports/statewire.ts";
import { StatewireReject } from "../../../../lib/statewire/host/reject.ts";
import { createCounterElement } from "../../../../lib/statewire/testing/helpers.ts";
import { drain } from "../../../support/fake-runtime.ts";
import { ScriptedTransport, watch } from "../../../support/scripted-transport.ts";
import { SharedRecord, TestStorage } from "../../../support/test-storage.ts";

function connect({ remote, ...options } = {}) {
  const host = new ScriptedTransport();
  const client = new StatewireClient({ transport: StatewireOver({ transport: host, ...remote }), ...options });
  onTestFinished(() => client.dispose());
  const send = (method, params = [], how = undefined) => watch(client.invoke("default", method, params, how));
  const shown = () => client.outbox.entries.map(({ command, state }) => `${command.method}:${state}`).join(" ");
  return { client, host, send, shown };
}

const count = (value) => [{ op: "replace", path: ["count"], value }];
const optimistic = (draft, { params: [by] }) => {
  draft.count += by;
};

describe("state", () => {
  test("it is undefined until the snapshot, and commands resolve with their result", async () => {
    const { client, host } = connect();
    expect([client.state, client.connection.status, client.isBusy]).toEqual([undefined, "connecting", true]);
    const [result, refused] = [client.commands.add(1), client.commands.add(-1).catch((error) => error)];
    await host.hello({ idle: true });
    await host.answer(1, "result", { payload: 1 });
    await host.answer(2, "rejected", { message: "only upward" });
    expect([await result, client.state, client.isBusy]).toEqual([1, { count: 0 }, false]);
    expect(await refused).toBeInstanceOf(StatewireSendError);
    expect(await refused).toMatchObject({ name: "StatewireSendError", message: "only upward" });
    expect(await client.commands).toBe(client.commands);
  });

  test("a fold shows at once, is rebased, and leaves with the effect, so that it never counts twice", async () => {
    const counts = [];
    const onStateChange = (state) => counts.push(state.count);
    const { client, host, send } = connect({ initialState: { count: 100 }, optimistic, onStateChange });
    send("add", [1]);
    send("add", [10]);
    send("add", [1000]);
    expect(client.state.count).toBe(1111);
    await host.hello();
    await host.packet({ ops: count(1), cmd: [{ protocol: "default", seq: 1, type: "applied" }] });
    await host.packet({ ops: count(11), cmd: [{ protocol: "default", seq: 2, type: "result" }] });
    await host.answer(3, "rejected");
    expect(counts).toEqual([1111, 1011, 11]);
  });

  test("folds run in queue order with each entry's context, and materialize runs last", async () => {
    const { client, host, send } = connect({
      optimistic: (draft, { method, params }, { seq, state, localMeta }) =>
        draft.log.push({ method, params, seq, state, localMeta }),
      materialize: (draft) => Object.assign(draft, { size: draft.log.length }),
    });
    send("a", [new Date(0)]);
    send("b", [], { hold: true, localMeta: "note" });
    send("c");
    await host.hello({ value: { log: [], count: 0 } });
    expect(client.state).toEqual({
      count: 0,
      size: 3,
      log: [
        { method: "a", params: [new Date(0)], seq: 1, state: "sending" },
        { method: "b", params: [], state: "held", localMeta: "note" },
        { method: "c", params: [], state: "queued" },
      ],
    });
    const { log } = client.state;
    await host.packet({ ops: count(1) });
    expect(client.state.log).toBe(log);
  });

  test("a change set names what changed", async () => {
    const onStateChange = vi.fn();
    const { host } = connect({ onStateChange });
    await host.hello({ value: { rows: [{ a: 1 }, { a: 2 }], same: {}, gone: 1 } });
    await host.packet({
      ops: [
        { op: "replace", path: ["rows", 1, "a"], value: 3 },
        { op: "remove", path: ["gone"] },
      ],
    });
    const { changes } = onStateChange.mock.calls[1][1];
    expect([[], ["rows"], ["same"]].map(changes.getChangedKeys)).toEqual([["rows", "gone"], ["1"], []]);
    expect(
      [
        ["rows", 0],
        ["rows", "1"],
        ["absent", 0],
      ].map(changes.isChangedAt),
    ).toEqual([false, true, false]);
  });

  test("observers hear each step of a command and of the connection", async () => {
    const [log, onDone] = [[], vi.fn()];
    const { host, send } = connect({
      remote: { onDone },
      onConnectionChange: ({ status }) => log.push(status),
      onCommandChange: ({ status, seq, result }, { state }) => log.push([status, seq, result, state?.count]),
    });
    await drain();
    send("a");
    await host.hello();
    await host.answer(1, "applied");
    await host.packet({
      ops: count(1),
      cmd: [{ protocol: "default", seq: 1, type: "result", payload: 9 }],
      idle: true,
    });
    await host.packet({ idle: true });
    expect(log).toEqual([
      "connecting",
      ["queued", undefined, undefined, undefined],
      "connected",
      ["posted", 1, undefined, 0],
      ["applied", 1, undefined, 0],
      ["settled", 1, 9, 1],
    ]);
    expect(onDone).toHaveBeenCalledOnce();
  });

  test("isNew waits, context is restored, and dispose ends the attach", async () => {
    const { client, host } = connect({ remote: { isNew: true }, context: { default: { page: 1 } } });
    await drain();
    expect([client.connection.reason, host.attaches]).toEqual(["deferred", []]);
    client.setContext("default", { page: 2 });
    client.connection.reconnect();
    await host.hello();
    expect(host.last.frames).toEqual([{ ctx: [{ protocol: "default", value: { page: 2 } }] }]);
    client.dispose();
    await drain();
    expect(host.attaches.map(({ signal }) => signal.aborted)).toEqual([true]);
  });
});

describe("the outbox", () => {
  test("its verbs show at once, and release settles with the outcome", async () => {
    const { client, host, send, shown } = connect();
    const [, b] = [send("a", [1]), send("b"), send("c")];
    const [idA, idB, idC] = client.outbox.entries.map(({ id }) => id);
    client.outbox.hold(idA);
    client.outbox.remove(idB);
    client.outbox.update(idA, () => ({ command: { params: [new Date(0)] } }));
    client.outbox.insert({ protocol: "default", command: { method: "d", params: [] }, before: idC });
    expect(shown()).toBe("a:held d:queued c:queued");
    expect(client.outbox.entries[0]).toMatchObject({ command: { params: [new Date(0)] }, durable: false });
    await host.hello();
    expect([host.sent(), b.now]).toEqual([[], { fate: "aborted", cause: "removed" }]);

    const released = client.outbox.release(idA);
    await host.answer(1, "result", { payload: "done" });
    expect([await released, host.sent()]).toEqual(["done", ["1:a", "2:d", "3:c"]]);
    for (const verb of ["hold", "release", "remove", "update"]) {
      expect(() => client.outbox[verb](idA)).toThrow(`outbox: no entry ${idA}`);
      expect(() => client.outbox[verb](idC)).toThrow(`outbox: ${idC} is in flight`);
    }
  });

  test("the transport's canOvertake wins over the client's", async () => {
    const canOvertake = (method) => ({ default: ({ command }) => command.method === method });
    const { host, send } = connect({ canOvertake: canOvertake("b"), remote: { canOvertake: canOvertake("c") } });
    send("a", [], { hold: true });
    send("b");
    send("c");
    await host.hello();
    expect(host.sent()).toEqual(["1:c"]);
  });

  test("onFlush is told why each entry goes, and its verbs apply before the stamp", async () => {
    const old = { id: "old", method: "old", params: [], ts: 0, rank: 1 };
    const sessionStore = new TestStorage();
    sessionStore.stored = { clientId: "c", lanes: { default: { nextSeq: 5, commands: [], outbox: [old] } } };
    const flushes = [];
    const onFlush = ({ commands, reason }) => {
      flushes.push(`${reason}:${commands.map(({ command }) => command.method)}`);
      if (reason === "reload") client.outbox.hold("old");
    };
    const { client, host, send } = connect({ remote: { sessionStore, onFlush, canOvertake: { default: () => true } } });
    send("a");
    await host.hello();
    await host.refuse(0);
    client.outbox.release("old");
    await drain();
    expect(flushes).toEqual(["reload:old", "enqueue:a", "reconnect:a", "release:old"]);
    expect(host.sent()).toEqual(["5:a", "1:a", "2:old"]);
  });

  test("a sharer sees, folds, releases and removes the entries of another", async () => {
    const shared = new SharedRecord();
    const [one, two] = ["1", "2"].map((id) => connect({ optimistic, remote: { sessionStore: shared.sharer(id) } }));
    const [a, b] = [one.send("a", [1], { hold: true }), one.send("b", [10], { hold: true })];
    await two.host.hello();
    expect([two.shown(), two.client.state.count]).toEqual(["a:held b:held", 11]);
    const [idA, idB] = two.client.outbox.entries.map(({ id }) => id);
    const released = two.client.outbox.release(idA);
    two.client.outbox.remove(idB);
    await two.host.answer(1, "result", { payload: 5 });
    expect([await released, a.now, b.now]).toEqual([5, { result: 5 }, { fate: "aborted", cause: "removed" }]);
  });
});

describe("settled updates", () => {
  const stored = (storage) => ({ session: resource(() => storage)() });
  const onSettled = (handle) => (update) => update.status === "settled" && handle(update);

  test("one is stored with the settling, blocks later ones, and is delivered again until acknowledged", async () => {
    const storage = new TestStorage();
    const stuck = vi.fn(() => new Promise(() => {}));
    const first = connect({ storage: stored(storage), onCommandChange: onSettled(stuck) });
    first.send("a", [], { localMeta: "note" });
    first.send("b");
    await first.host.hello();
    await first.host.answer(1, "result", { payload: 1 });
    expect(storage.writes.at(-1).record.lanes.default).toMatchObject({ commands: [{ seq: 2 }], inbox: [{ seq: 1 }] });
    await first.host.answer(2, "crashed");
    expect(stuck).toHaveBeenCalledOnce();

    const [again, handle] = [storage.reopened(), vi.fn()];
    const { host } = connect({ storage: stored(again), onCommandChange: onSettled(handle) });
    await drain();
    expect(handle).not.toHaveBeenCalled();
    await host.hello({ seq: 2 });
    expect(handle.mock.calls.flat()).toMatchObject([
      { id: stuck.mock.calls[0][0].id, result: 1, localMeta: "note" },
      { method: "b", failure: { fate: "crashed" } },
    ]);
    expect(again.stored.lanes.default.inbox).toEqual([]);
  });

  test("a handler that throws leaves it, and only the newest 256 are kept", async () => {
    const report = vi.spyOn(console, "error").mockImplementation(() => {});
    onTestFinished(() => report.mockRestore());
    const storage = Object.assign(new TestStorage(), { onEvict: vi.fn() });
    const handle = vi.fn(() => Promise.reject(new Error("bug")));
    const { host, send } = connect({ storage: stored(storage), onCommandChange: onSettled(handle) });
    await host.hello();
    for (let seq = 1; seq <= 257; seq++) {
      send("a");
      await host.answer(seq, "result");
    }
    expect([handle.mock.calls.length, report.mock.calls.length]).toEqual([1, 1]);
    expect(storage.stored.lanes.default.inbox).toHaveLength(256);
    expect(storage.onEvict.mock.calls).toMatchObject([[{ reason: "inbox", dropped: [{ seq: 1, status: "settled" }] }]]);
  });

  test("one sharer gets it, and queueing it again consumes it", async () => {
    const shared = new SharedRecord();
    const requeue = vi.fn((client, { id, protocol, method, params, failure }) => {
      for (const _ of "twice")
        client.outbox.insert({ from: id, protocol, command: { method, params }, held: true, localMeta: failure });
    });
    const [one, two] = ["1", "2"].map((id) => {
      const onCommandChange = onSettled((update) => requeue(sharer.client, update));
      const sharer = connect({ storage: stored(shared.sharer(id)), onCommandChange });
      return sharer;
    });
    await Promise.all([one.host.hello(), two.host.hello()]);
    one.send("a");
    await one.host.answer(1, "expired");
    expect([requeue.mock.calls.length, one.shown(), two.shown()]).toEqual([1, "a:held", "a:held"]);
    expect(shared.record.lanes.default.inbox).toEqual([]);
  });
});

describe("other transports", () => {
  test("a host resource is called directly, and has no outbox", async () => {
    const client = new StatewireClient({ transport: createCounterElement() });
    const listener = vi.fn();
    await drain();
    client.subscribe(listener);
    await Promise.all([client.commands.increment(), client.commands.increment()]);
    expect([client.state, client.connection.status, client.isBusy]).toEqual([{ count: 2 }, "connected", true]);
    expect(listener).toHaveBeenCalledOnce();
    expect(client.outbox.entries).toEqual([]);
    expect(() => client.outbox.hold("a")).toThrow("no outbox");
    await expect(client.invoke("default", "increment", [], { hold: true })).rejects.toThrow("cannot hold");
    expect(client.state).toEqual({ count: 2 });
    client.dispose();
  });

  test("its errors become the failures that a remote host would give", async () => {
    const commands = {
      refuse: () => Promise.reject(new StatewireReject("no", { payload: 1 })),
      fail: () => Promise.reject(new Error("oh")),
    };
    const client = new StatewireClient({ transport: resource(() => ({ state: {}, commands }))() });
    const outcomes = ["refuse", "fail", "absent"].map((method) => watch(client.commands[method]()));
    await drain();
    expect(outcomes.map(({ now }) => now)).toMatchObject([
      { fate: "rejected", message: "no", payload: 1 },
      { fate: "failed", message: "oh" },
      { fate: "rejected", code: "unknown-command" },
    ]);
    client.dispose();
  });

  test("the hook renders the initial state, and rendering alone dials nothing", async () => {
    const host = new ScriptedTransport();
    function Counter() {
      const { state, connection } = useStatewire({
        transport: StatewireOver({ transport: host }),
        initialState: { count: 3 },
      });
      return `${state.count} ${connection.status}`;
    }
    expect(renderToString(createElement(Counter))).toBe("3 connecting");
    await drain();
    expect(host.attaches).toEqual([]);
  });

  test("the resource follows its options, and a new key is a new session", async () => {
    const host = new ScriptedTransport();
    let set;
    const root = createTapRoot(function useApp() {
      const [{ key, label }, setProps] = useState({ key: 1, label: "a" });
      set = setProps;
      const transport = StatewireOver({ transport: host });
      const materialize = (draft) => Object.assign(draft, { label });
      return useResource(withKey(key, StatewireResource({ transport, materialize, materializeKey: label })));
    });
    onTestFinished(() => root.unmount());
    await host.hello();
    await expect.poll(() => root.getValue().state).toEqual({ count: 0, label: "a" });
    set({ key: 1, label: "b" });
    await expect.poll(() => root.getValue().state.label).toBe("b");
    expect([root.getValue().getState(), host.attaches.length]).toEqual([{ count: 0 }, 1]);
    set({ key: 2, label: "b" });
    await expect.poll(() => host.attaches.map(({ signal }) => signal.aborted)).toEqual([true, false]);
    expect(root.getValue().state).toBeUndefined();
  });
});
