import { createTapRoot, flushTapSync, resource, useResource } from "@assistant-ui/tap";
import { useState } from "react";
import { describe, expect, onTestFinished, test } from "vitest";
import {
  append,
  getStateHost,
  StatewireReject,
  useStatewireCommands,
  useStatewireState,
} from "../../../lib/exports/host.ts";
import { offerHeaders, StatewireSocketHost } from "../../../lib/exports/host-internal.ts";
import { applyOptimistic, commandFrame, createCounterElement, settle } from "../../../lib/exports/testing.ts";
import { drain } from "../../support/fake-runtime.ts";
import { attach } from "./peer.ts";

function mount(hook) {
  const root = createTapRoot(() => useResource(resource(hook)()));
  onTestFinished(root.unmount);
  return root;
}

function serve(hook, options) {
  const host = StatewireSocketHost(resource(hook)(), options);
  onTestFinished(host.dispose);
  return host;
}

describe("useStatewireState", () => {
  const mountState = (value) => mount(() => useStatewireState(() => value)).getValue();

  test("records every mutation as an op, and reports the changed paths", () => {
    const [state] = mountState({ rows: [], text: "😀", old: 1 });
    const host = getStateHost(state);
    const ops = [];
    let changes = 0;
    host.setOnOp((op) => ops.push(op));
    host.setOnChange(() => changes++);
    state.rows.push({ n: 1 });
    state.rows[0].n++;
    append(state, "text", "a");
    append(state, "text", "");
    delete state.old;
    expect(ops).toEqual([
      { op: "add", path: ["rows", 0], value: { n: 1 } },
      { op: "replace", path: ["rows", 0, "n"], value: 2 },
      { op: "add", path: ["text", 1], value: "a" },
      { op: "remove", path: ["old"] },
    ]);
    expect(changes).toBe(4);
    expect(host.takeChanged()).toEqual([["rows"], ["rows", 0, "n"], ["text"], ["old"]]);
    expect(host.takeChanged()).toEqual([]);
    expect(getStateHost({})).toBeUndefined();
  });

  test("a snapshot stays as it was, and a root replace swaps the whole state", () => {
    const [state, ctl] = mountState({ rows: [1] });
    state.rows.push(2);
    const before = ctl.snapshot();
    state.rows.push(3);
    ctl.apply([{ op: "replace", path: [], value: { other: true } }]);
    expect(before).toEqual({ rows: [1, 2] });
    expect({ ...state }).toEqual({ other: true });
  });

  test("a value that has no JSON is refused where it is written", () => {
    const [state, ctl] = mountState({ rows: [] });
    expect(() => state.rows.push({ at: new Map() })).toThrow('a class instance at ["rows",0,"at"]');
    expect(ctl.snapshot()).toEqual({ rows: [] });
  });

  test("append throws off a draft, on a suffix that is no string, and on a field that is none", () => {
    const [state] = mountState({ text: "", n: 1 });
    expect(() => append({ text: "" }, "text", "a")).toThrow("needs a draft");
    expect(() => append(state, "text", 1)).toThrow("string suffix");
    expect(() => append(state, "n", "a")).toThrow("not a string");
  });
});

describe("useStatewireCommands", () => {
  test("refuses the reserved namespace", () => {
    expect(() => mount(() => useStatewireCommands({ "statewire/x"() {} }))).toThrow(
      'statewire: cannot register "statewire/x": the "statewire/" method namespace is reserved',
    );
  });

  test("in process, this has the options' context and version, and no client", async () => {
    const handlers = {
      read() {
        this.applied();
        return [this.context, this.version, this.caller.auth];
      },
      who() {
        return this.caller.clientId;
      },
    };
    const commands = mount(() =>
      useStatewireCommands(handlers, { context: () => ({ a: 1 }), version: "v" }),
    ).getValue();
    expect(await commands.read()).toEqual([{ a: 1 }, "v", undefined]);
    await expect(commands.who()).rejects.toThrow("no client id");
    await expect(commands.toString()).rejects.toMatchObject({ code: "unknown-command" });
    await expect(
      mount(() => useStatewireCommands(handlers))
        .getValue()
        .read(),
    ).rejects.toThrow("no version");
  });

  function useLate() {
    const [ready, setReady] = useState(false);
    return { state: {}, setReady, commands: useStatewireCommands(ready && { echo: (value) => value }) };
  }

  test("calls wait for handlers, and reject once the resource has unmounted", async () => {
    const root = mount(useLate);
    const { commands, setReady } = root.getValue();
    const early = commands.echo(1);
    flushTapSync(() => setReady(true));
    expect(await early).toBe(1);
    flushTapSync(() => setReady(false));
    const late = commands.echo(2);
    root.unmount();
    await expect(late).rejects.toThrow("unmounted");
  });

  test("a client's commands wait for handlers too", async () => {
    const host = serve(useLate);
    const peer = await attach(host);
    await peer.call(1, "echo", "x");
    expect(peer.log).toEqual(["1 dur"]);
    flushTapSync(() => host.transport.setReady(true));
    await drain();
    expect(peer.answers.at(-1)).toMatchObject({ type: "result", payload: "x" });
  });
});

describe("StatewireSocketHost", () => {
  test("serves the counter to a frame that names no protocol, and evicts on dispose", async () => {
    const host = StatewireSocketHost(createCounterElement());
    const peer = await attach(host);
    await peer.send(commandFrame("increment", 1));
    await settle();
    expect(peer.state).toEqual({ count: 1 });
    await host.dispose();
    expect(peer.socket.last()).toEqual({ fin: { reason: "reconnect", code: "evicted" } });
  });

  test("this tells a handler its caller, context and version, also in merged commands", async () => {
    const host = serve(
      () => {
        const first = useStatewireCommands({
          who() {
            return {
              ...this.caller,
              context: this.context,
              version: this.version,
              same: this.attach.caller === this.caller,
            };
          },
        });
        const second = useStatewireCommands({
          refuse() {
            throw new StatewireReject("no", { payload: { why: 1 } });
          },
        });
        return { state: {}, commands: { ...first, ...second } };
      },
      { authorize: () => "ann" },
    );
    const peer = await attach(host, "c1", { ctx: [{ protocol: "default", value: { page: 1 } }] });
    await peer.call(1, "who");
    await peer.call(2, "refuse");
    await peer.call(3, "statewire/commands");
    expect(peer.answers.filter(({ type }) => type)).toMatchObject([
      {
        payload: {
          clientId: "c1",
          auth: "ann",
          isConnected: true,
          context: { page: 1 },
          version: "2026-09-30",
          same: true,
        },
      },
      { type: "rejected", message: "no", payload: { why: 1 } },
      { payload: ["refuse", "who"] },
    ]);
  });

  test("diffs plain state, follows isBusy, and names the document by its options", async () => {
    const protocol = { name: "notes", version: "2026-01-01" };
    const host = serve(
      () => {
        const [text, setText] = useState("a");
        return { state: { text }, isBusy: text !== "a", commands: { write: setText } };
      },
      { protocol, key: ["n1"] },
    );
    const peer = await attach(host, "c", { headers: offerHeaders([protocol]) });
    await peer.send(commandFrame("write", 1, ["ab"]));
    await expect
      .poll(() => peer.documents)
      .toEqual([{ protocol: "notes", main: true, key: ["n1"], value: { text: "ab" } }]);
    expect(peer.packets.at(-1)).toMatchObject({ ops: [{ op: "add", path: ["text", 1], value: "b" }], idle: false });
  });

  test("attaching adds documents before the hello, under the host's protocol, and detached follows the close", async () => {
    const left = [];
    const host = serve(
      () => ({
        state: useStatewireState(() => ({}))[0],
        commands: {},
        attaching: async (attach) =>
          void attach.mount({ protocol: "default", key: ["me"], value: await attach.caller.clientId }),
        detached: ({ caller }) => left.push([caller.clientId, caller.isConnected]),
      }),
      { key: ["main"] },
    );
    const peer = await attach(host);
    expect(peer.packets[0].ops).toMatchObject([{ key: ["main"] }, { key: ["me"], value: "c" }]);
    peer.connection.close();
    expect(left).toEqual([["c", false]]);
  });
});

test("applyOptimistic leaves its input alone, and refuses a primitive", () => {
  const state = { a: { n: 1 }, b: {} };
  const next = applyOptimistic(state, (draft) => void draft.a.n++);
  expect([state.a.n, next.a.n, next.b === state.b]).toEqual([1, 2, true]);
  expect(() => applyOptimistic(1, () => {})).toThrow("statewire: cannot record mutations on primitive state");
});
