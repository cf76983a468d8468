import { describe, expect, test, vi } from "vitest";
import { clientIdFromUrl, textFrameOrClose } from "../../../lib/statewire/host/endpoint.ts";
import { createSocketRecorder } from "../../../lib/statewire/testing/helpers.ts";
import { drain } from "../../support/fake-runtime.ts";
import { attach, counterHost, gate, HEADERS, Peer, statement } from "./peer.ts";

const ending = (peer) => [peer.fin?.code ?? peer.fin?.reason, peer.closeCode];

function connect(host, options, peer = new Peer()) {
  peer.connection = host.connect("c", peer.socket, options);
  return peer;
}

describe("opening", () => {
  test("authorize sees both sets of headers in lower case, and the upgrade's win", async () => {
    const authorize = vi.fn();
    await attach(counterHost({ authorize }).host, "c", {
      headers: { "X-User": "forged", Token: "t" },
      connect: { headers: { "x-USER": "ann" } },
    });
    expect(authorize.mock.calls[0][0].headers).toMatchObject({ "x-user": "ann", token: "t" });
  });

  test.each([
    [new Response(null, { status: 401 }), "unauthorized", 1008],
    [new Response(null, { status: 403 }), "forbidden", 1008],
    [new Error("secret"), "attach-failed", 1011],
  ])("a refusal comes before negotiation and the service: %s", async (refusal, reason, code) => {
    const service = { attach: vi.fn() };
    const { host } = counterHost({ authorize: () => Promise.reject(refusal) }, service);
    const peer = await attach(host, "c", { headers: { "Statewire-Version": "bad" } });
    expect([...ending(peer), service.attach.mock.calls]).toEqual([reason, code, []]);
    expect(peer.socket.sent.join()).not.toContain("secret");
  });

  test.each(["{}", "nonsense", '{"headers":{"a":1}}'])("the first message %s is unauthorized", async (text) => {
    const peer = connect(counterHost().host);
    await peer.send(text);
    expect(ending(peer)).toEqual(["unauthorized", 1008]);
  });

  test("silence or a stuck authorize ends after wsInitTimeoutMs", async () => {
    const { host, runtime } = counterHost({ authorize: () => gate().promise });
    const peers = [connect(host), await attach(host)];
    await runtime.advance(4999);
    expect(peers.map(({ fin }) => fin)).toEqual([undefined, undefined]);
    await runtime.advance(1);
    expect(peers.map(({ fin }) => fin.reason)).toEqual(["unauthorized", "unauthorized"]);
  });

  test("frames sent before the hello wait for it", async () => {
    const peer = connect(counterHost().host);
    void peer.send({ headers: HEADERS });
    await peer.call(1, "add");
    expect([peer.hello.protocols[0].seq, peer.state.count]).toEqual([0, 1]);
  });

  test("past maxSubscribers it is overloaded, even for attaches that open together", async () => {
    const { host } = counterHost({ maxSubscribers: 1 });
    const [first, second] = await Promise.all([attach(host, "a"), attach(host, "b")]);
    expect([ending(second), (await attach(host, "c")).connection]).toEqual([["overloaded", 1013], null]);
    first.connection.close();
    expect((await attach(host, "d")).hello).toBeDefined();
  });

  test.each([
    { maxSubscribers: 0 },
    { streamQueueSize: 1.5 },
    { maxInflightCommands: -1 },
    { clientIdleMs: Infinity },
    { maxLeaseLifetimeMs: 0 },
    { heartbeatIntervalMs: NaN },
  ])("refuses the option %o", (options) => expect(() => counterHost(options)).toThrow(Object.keys(options)[0]));
});

describe("an open socket", () => {
  test.each([
    ["not JSON", "{", 1008],
    ["binary", new Uint8Array(1), 1008],
    ["for another lane", JSON.stringify({ cmd: [{ ...statement(1, "add"), protocol: "other" }] }), 1008],
    ["over 8 MiB", JSON.stringify({ cmd: [statement(1, "add", "€".repeat(2_800_000))] }), 1009],
    [
      "of 257 statements",
      JSON.stringify({ cmd: Array.from({ length: 257 }, (_, index) => statement(index + 1, "add")) }),
      1009,
    ],
  ])("a frame that is %s ends it, and not its twin", async (_, data, code) => {
    const { host } = counterHost();
    const [peer, twin] = [await attach(host), await attach(host)];
    peer.connection.message(data);
    await twin.call(1, "add");
    expect([...ending(peer), twin.state.count]).toEqual(["protocol-error", code, 1]);
  });

  test("gets a heartbeat after 15 s of quiet, and one in answer to its own", async () => {
    const { host, runtime } = counterHost();
    const peer = await attach(host);
    const beats = () => peer.socket.sent.filter((text) => text === "{}").length;
    await runtime.advance(10_000);
    await peer.call(1, "add");
    await runtime.advance(14_999);
    expect(beats()).toBe(0);
    await runtime.advance(1);
    await peer.send("{}");
    expect(beats()).toBe(2);
    peer.connection.close();
    expect(runtime.pendingTimers).toBe(0);
  });

  test("its lease runs out after a day, or never", async () => {
    for (const [maxLeaseLifetimeMs, expected] of [
      [undefined, ["lease-expired", 1012]],
      [null, [undefined, undefined]],
    ]) {
      const { host, runtime } = counterHost({ maxLeaseLifetimeMs, heartbeatIntervalMs: 0 });
      const peer = await attach(host);
      await runtime.advance(86_400_000);
      expect(ending(peer)).toEqual(expected);
    }
  });

  test("a host that hibernates sets no timer, and checks the lease when it is used", async () => {
    const { host, runtime, document } = counterHost({ hibernatable: true, heartbeatIntervalMs: 0 });
    const [reader, writer] = [await attach(host, "a"), await attach(host, "b")];
    expect(runtime.pendingTimers).toBe(0);
    runtime.jump(86_400_000);
    await writer.call(1, "add");
    document.draft.text = "secret";
    await drain();
    expect([ending(reader)[0], ending(writer)[0], reader.state, document.value.count]).toEqual([
      "lease-expired",
      "lease-expired",
      { count: 0, text: "" },
      0,
    ]);
  });

  test("a reader that stays behind is cut off, and one large packet is no reason", async () => {
    const { host, document } = counterHost({ streamQueueSize: 3 });
    const [slow, quick] = [await attach(host, "a"), await attach(host, "b")];
    slow.socket.bufferedAmount = 5_000_000;
    for (let packet = 1; packet <= 4; packet++) {
      expect(slow.fin).toBeUndefined();
      document.draft.count++;
      await drain();
    }
    expect([ending(slow), quick.state.count]).toEqual([["client-fell-behind", 1012], 4]);
  });

  test("reconnect ends the attaches that match, and finish all, after what they were due", async () => {
    const { host, document } = counterHost();
    const [a, b] = [await attach(host, "a"), await attach(host, "b")];
    host.reconnect(({ caller }) => caller.clientId === "a", undefined, { retry: 5 });
    expect([a.fin, a.closeCode, b.fin]).toEqual([
      { reason: "reconnect", code: "reauthorize", retry: 5 },
      1012,
      undefined,
    ]);
    document.draft.count++;
    host.finish({ reason: "gone", payload: new Date(0) });
    expect([b.state.count, b.fin, b.closeCode]).toEqual([1, { reason: "gone", payload: new Date(0) }, 1000]);
  });

  test("onUnused is told when the last connection has gone", async () => {
    const onUnused = vi.fn();
    const { host } = counterHost({ onUnused });
    const peer = await attach(host);
    await peer.call(1, "add");
    expect(onUnused).not.toHaveBeenCalled();
    peer.connection.close();
    await drain();
    expect([onUnused.mock.calls.length, host.isUnused]).toEqual([1, true]);
  });
});

describe("a restored socket", () => {
  async function authorized() {
    const kept = { authorized: true };
    const peer = await attach(counterHost({ authorize: () => "ann" }).host, "c", {
      ctx: [{ protocol: "default", value: { page: 1 } }],
      connect: {
        onAuthorized: (auth, selection, authorizedAt) => Object.assign(kept, { auth, selection, authorizedAt }),
        onResumable: (resume) => Object.assign(kept, { resume }),
      },
    });
    return { peer, kept };
  }

  test("goes on with its identity and context, fresh documents and no second hello", async () => {
    const { peer, kept } = await authorized();
    const { host, document } = counterHost(
      { authorize: expect.unreachable },
      { handlers: { who: (ctx) => [ctx.caller.auth, ctx.context] } },
    );
    document.set({ count: 9 });
    await connect(host, kept, peer).call(1, "who");
    expect([peer.state, peer.answers.at(-1).payload]).toEqual([{ count: 9 }, ["ann", { page: 1 }]]);
    expect(peer.packets.filter(({ syn }) => syn)).toHaveLength(1);
  });

  test("gets no state without the time of its authorization", async () => {
    const { kept } = await authorized();
    const peer = connect(counterHost().host, { ...kept, authorizedAt: undefined });
    await drain();
    expect(peer.packets).toEqual([{ fin: { reason: "reconnect", code: "lease-expired" } }]);
  });
});

test("clientIdFromUrl and textFrameOrClose", () => {
  expect(clientIdFromUrl("/ws?client=a.b")).toBe("a.b");
  for (const url of [undefined, "/ws", "/ws?client=a%20b"]) expect(() => clientIdFromUrl(url)).toThrow("client");
  const socket = createSocketRecorder();
  expect([textFrameOrClose(socket, "a"), textFrameOrClose(socket, new ArrayBuffer(1))]).toEqual(["a", null]);
  expect(socket.closes).toEqual([{ code: 1008, reason: "text frames only" }]);
});
