import { describe, expect, test, vi } from "vitest";
import { StatewireReject } from "../../../lib/statewire/host/reject.ts";
import { DEFAULT_OFFER, offerHeaders } from "../../../lib/statewire/wire/negotiation.ts";
import { drain } from "../../support/fake-runtime.ts";
import { attach, counterHost, gate, statement } from "./peer.ts";

const times = (count, method, from = 1) => ({
  cmd: Array.from({ length: count }, (_, index) => statement(from + index, method)),
});
const context = (value) => ({ ctx: [{ protocol: "default", value }] });

describe("admission", () => {
  test("a frame's ops, one dur and its verdicts leave in one packet", async () => {
    const peer = await attach(counterHost().host);
    await peer.send(times(3, "add"));
    expect(peer.packets).toHaveLength(2);
    expect(peer.packets[1].ops).toEqual([{ op: "replace", doc: 0, path: ["count"], value: 3 }]);
    expect(peer.log).toEqual(["3 dur", "1 result", "2 result", "3 result"]);
  });

  test("a duplicate repeats its verdict whatever it holds, without dur, until that has expired", async () => {
    const peer = await attach(counterHost().host);
    await peer.call(1, "add", 5);
    await peer.call(1, "other");
    expect(peer.answers.slice(1)).toEqual(
      [1, 2].map(() => ({ protocol: "default", seq: 1, type: "result", payload: 5 })),
    );
    await peer.send(times(256, "add", 2));
    await peer.call(1, "add");
    expect([peer.log.at(-1), peer.state.count]).toEqual(["1 expired", 261]);
  });

  test("a gap refuses the whole frame with the watermark, and the attach stays", async () => {
    const peer = await attach(counterHost().host);
    await peer.send(times(2, "add", 2));
    expect(peer.packets.at(-1)).toEqual({ syn: { protocols: [{ name: "default", seq: 0 }] } });
    await peer.call(1, "add");
    expect(peer.state.count).toBe(1);
  });

  test("past 256 running commands of a client, or maxInflightCommands of all, it says retry", async () => {
    const slow = gate();
    const { host } = counterHost({ maxInflightCommands: 257 }, { handlers: { slow: () => slow.promise } });
    const [a, b] = [await attach(host, "a"), await attach(host, "b")];
    await a.send(times(256, "slow"));
    await a.call(257, "add");
    await b.send(times(2, "slow"));
    expect([a, b].map(({ packets }) => packets.at(-1).syn)).toEqual(
      [256, 0].map((seq) => ({ protocols: [{ name: "default", seq }], retry: 1000 })),
    );
    slow.open();
    await drain();
    await a.call(257, "add");
    expect(a.log.at(-1)).toBe("257 result");
  });

  test("every way to end has its verdict, and uses up its number", async () => {
    const handlers = {
      refuse() {
        throw new StatewireReject("no", { code: "mine", payload: new Date(0) });
      },
      async fail() {
        document.draft.count = 7;
        throw new Error("broke");
      },
      unsendable: () => 1n,
      echo: (_, value) => value,
    };
    const { host, document, errors } = counterHost({}, { handlers });
    const peer = await attach(host);
    for (const [index, method] of ["refuse", "fail", "unsendable", "constructor", "statewire/commands"].entries())
      await peer.call(index + 1, method);
    const dated = (seq, type) => ({ ...statement(seq, "echo", new Date(0)), meta: [{ path: [0], type }] });
    await peer.send({ cmd: [dated(6, "set"), dated(7, "date")] });
    expect(peer.answers.filter(({ type }) => type)).toMatchObject([
      { type: "rejected", code: "mine", message: "no", payload: new Date(0) },
      { type: "failed", message: "broke" },
      { type: "failed" },
      { type: "rejected", code: "unknown-command" },
      { type: "result", payload: ["add", "echo", "fail", "refuse", "unsendable"] },
      { type: "rejected", code: "invalid-params" },
      { type: "result", payload: new Date(0) },
    ]);
    expect([peer.state.count, errors.length]).toEqual([7, 2]);
  });
});

describe("a running command", () => {
  function slowHost(options) {
    const done = gate();
    const seen = {};
    const slow = (ctx) => {
      Object.assign(seen, { ctx });
      served.document.draft.count++;
      ctx.applied();
      ctx.applied();
      return done.promise;
    };
    const served = counterHost(options, { handlers: { slow } });
    return { ...served, done, seen };
  }

  test("says applied once, with its ops, and again to a duplicate", async () => {
    const peer = await attach(slowHost().host);
    await peer.call(1, "slow");
    expect(peer.packets[1]).toMatchObject({
      ops: [{ value: 1 }],
      cmd: [{ dur: true }, { type: "applied" }],
      idle: false,
    });
    await peer.call(1, "slow");
    expect(peer.log).toEqual(["1 dur", "1 applied", "1 applied"]);
  });

  test("answers every attach of its client and no other, and the next hello has what was missed", async () => {
    const { host, done, seen } = slowHost();
    const [first, twin, other] = [await attach(host, "a"), await attach(host, "a"), await attach(host, "b")];
    await first.call(1, "slow");
    expect([twin.log, other.log]).toEqual([["1 dur", "1 applied"], []]);
    first.connection.close();
    expect(seen.ctx.caller.isConnected).toBe(true);
    twin.connection.close();
    expect([seen.ctx.caller.isConnected, seen.ctx.signal.aborted]).toEqual([false, false]);
    done.open("late");
    await drain();
    expect(other.packets.at(-1)).toEqual({ idle: true });
    expect((await attach(host, "a")).packets).toMatchObject([
      { syn: { protocols: [{ seq: 1 }], idle: true }, cmd: [{ seq: 1, type: "result", payload: "late" }] },
    ]);
  });

  test("is answered crashed and aborted by dispose", async () => {
    const { host, seen } = slowHost();
    const peer = await attach(host);
    await peer.call(1, "slow");
    await host.dispose();
    expect([peer.log.at(-1), peer.fin.code, peer.closeCode, seen.ctx.signal.aborted]).toEqual([
      "1 crashed",
      "evicted",
      1012,
      true,
    ]);
    expect((await attach(host)).connection).toBeNull();
  });

  test("finOnIdle hangs up when work ends, and not before there was any", async () => {
    const { host, done } = slowHost({ finOnIdle: true });
    const peer = await attach(host);
    await peer.call(1, "slow");
    host.setBusy(true);
    done.open();
    await drain();
    expect([peer.log.at(-1), peer.fin]).toEqual(["1 result", undefined]);
    host.setBusy(false);
    await drain();
    expect(peer.fin).toEqual({ reason: "idle" });
    const next = await attach(host);
    await next.call(2, "add");
    expect([next.log.at(-1), next.fin]).toEqual(["2 result", { reason: "idle" }]);
  });
});

describe("context", () => {
  test("is installed before the frame's statements, even refused ones, and captured on admission", async () => {
    const wait = gate();
    const contextChanged = vi.fn();
    const read = (ctx) => wait.promise.then(() => [ctx.context, ctx.attach.context("default")]);
    const peer = await attach(counterHost({}, { handlers: { read }, contextChanged }).host);
    await peer.send({ ...context({ n: 1 }), cmd: [statement(1, "read")] });
    await peer.send({ ...context({ n: 2 }), cmd: [statement(9, "read")] });
    wait.open();
    await drain();
    expect(peer.answers.at(-1).payload).toEqual([{ n: 1 }, { n: 2 }]);
    expect(contextChanged.mock.calls.map(([, value]) => value)).toEqual([{ n: 1 }, { n: 2 }]);
  });

  test.each([
    ["that the service refuses", context({ bad: true })],
    ["over 64 KiB", context({ text: "€".repeat(22_000) })],
    ["of another protocol", { ctx: [...context({}).ctx, { protocol: "other", value: {} }] }],
  ])("an entry %s ends the attach, and nothing of its frame happens", async (_, frame) => {
    const contextChanged = vi.fn();
    const validateContext = (_, value) => expect(value.bad).toBeUndefined();
    const { host, document } = counterHost({}, { validateContext, contextChanged });
    const peer = await attach(host);
    await peer.send({ ...frame, cmd: [statement(1, "add")] });
    expect([peer.fin.reason, peer.closeCode, document.value.count]).toEqual(["protocol-error", 1008, 0]);
    expect(contextChanged).not.toHaveBeenCalled();
  });

  test("is malformed on the older wire", async () => {
    const headers = offerHeaders([DEFAULT_OFFER], { version: "2026-09-13" });
    expect((await attach(counterHost().host, "c", { headers, ...context({}) })).packets).toMatchObject([
      { fin: { reason: "protocol-error" } },
    ]);
  });
});

describe("ephemeral lanes", () => {
  const protocols = [{ ...DEFAULT_OFFER, subprotocols: () => [{ name: "default/view", ephemeral: true }] }];
  const view = (seq, method) => ({ ...statement(seq, method), protocol: "default/view" });

  test("take effect before the hello, start at 0 on every attach, and get no dur", async () => {
    const show = async ({ attach }) =>
      void attach.mount({ protocol: "default/view", value: await drain().then(() => 1) });
    const { host } = counterHost({}, { protocols, handlers: { show } });
    for (const seq of [1, 2]) {
      const peer = await attach(host, "c", { cmd: [statement(seq, "add"), view(1, "show")] });
      await expect.poll(() => peer.state?.count).toBe(seq);
      expect(peer.hello.protocols).toMatchObject([
        { seq: seq - 1 },
        { name: "default/view", record: "ephemeral", seq: 0 },
      ]);
      expect(peer.packets[0].ops).toMatchObject([{ value: { count: seq - 1 } }, { value: 1 }]);
      expect(peer.answers.filter(({ protocol }) => protocol === "default/view")).toMatchObject([{ type: "result" }]);
    }
  });

  test("their commands are aborted with the attach", async () => {
    let signal;
    const hang = (ctx) => new Promise(() => (signal = ctx.signal));
    const peer = await attach(counterHost({}, { protocols, handlers: { hang } }).host);
    await peer.send({ cmd: [view(1, "hang")] });
    peer.connection.close();
    expect(signal.aborted).toBe(true);
  });
});
