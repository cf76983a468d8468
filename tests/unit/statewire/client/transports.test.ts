import { describe, expect, onTestFinished, test, vi } from "vitest";
import { StatewireSocketHost } from "../../../../lib/statewire/host/resources/socket-host.ts";
import { createCounterElement } from "../../../../lib/statewire/testing/helpers.ts";
import { httpTransport } from "../../../../lib/statewire/transports/http.ts";
import { inProcessTransport } from "../../../../lib/statewire/transports/in-process.ts";
import { portTransport } from "../../../../lib/statewire/transports/port.ts";
import { webSocketTransport } from "../../../../lib/statewire/transports/websocket.ts";
import { DEFAULT_OFFER } from "../../../../lib/statewire/wire/negotiation.ts";
import { drain, FakeRuntime } from "../../../support/fake-runtime.ts";
import { start } from "./start.ts";

function counterHost(options) {
  const host = StatewireSocketHost(createCounterElement(), options);
  onTestFinished(() => host.dispose());
  return host;
}

describe("HTTP", () => {
  /** The real host, behind a proxy that may answer in its place. */
  function overHttp(proxy = () => {}) {
    const [host, runtime, requests] = [counterHost(), new FakeRuntime(), []];
    const fetch = async (url, init) => {
      const route = new URL(url).pathname.split("/").at(-1);
      requests.push({ url, route, ...init });
      return (await proxy(route, init)) ?? host[route](new Request(url, init));
    };
    const transport = httpTransport({
      url: "http://host.test/a/?q=1",
      runtime,
      fetch,
      headers: { Authorization: "t" },
    });
    return { ...start({ transport, runtime }), runtime, requests };
  }

  test("it posts to the instance's routes, and follows no redirect", async () => {
    const { session, requests } = overHttp();
    await session.invoke("default", "increment", []);
    const common = { method: "POST", redirect: "manual", headers: { authorization: "t" } };
    expect(requests).toMatchObject([
      { ...common, url: "http://host.test/a/stream?q=1", body: undefined },
      { ...common, url: "http://host.test/a/frames?q=1" },
    ]);
  });

  test("a stream is read the same when it comes a byte at a time", async () => {
    const hello = {
      syn: { version: "2026-09-30", protocols: [{ name: "default", version: "2026-09-30", seq: 0 }] },
      ops: [{ op: "mount", protocol: "default", main: true, value: "日本 😀" }],
    };
    const bytes = new TextEncoder().encode(`: ping\r\n\r\ndata: ${JSON.stringify(hello)}\r\n\r\n`);
    const body = new ReadableStream({
      start(stream) {
        for (const byte of bytes) stream.enqueue(Uint8Array.of(byte));
      },
    });
    const { session } = overHttp(() => new Response(body, { headers: { "Statewire-Lease": "l" } }));
    await expect.poll(() => session.state).toBe("日本 😀");
  });

  test.each([
    [200, "<html>", { status: "stopped", reason: "protocol-error" }],
    [302, "", { status: "retrying", cause: "error" }],
    [400, "", { status: "stopped", reason: "protocol-error" }],
    [401, "", { status: "retrying", cause: "unauthorized" }],
    [403, "<html>", { status: "stopped", reason: "forbidden" }],
    [404, "", { status: "stopped", reason: "gone", message: "HTTP 404" }],
    [406, "", { status: "stopped", reason: "protocol-error" }],
    [410, "", { status: "stopped", reason: "gone" }],
    [404, '{"fin":{"reason":"idle"}}', { status: "standby" }],
    [500, "{", { status: "retrying", cause: "error", message: "HTTP 500" }],
  ])("an attach answered %i %s", async (status, body, expected) => {
    const { session } = overHttp(() => new Response(body, { status }));
    await expect.poll(() => session.connection).toMatchObject(expected);
  });

  test.each(["20", "Fri, 01 Jan 2027 00:00:20 GMT"])("Retry-After: %s is honoured", async (after) => {
    const { session, runtime } = overHttp(() => new Response("", { status: 503, headers: { "Retry-After": after } }));
    await expect.poll(() => session.connection.nextRetryAt).toBe(runtime.now() + 20_000);
  });

  test("a frame that is too large is halved, and one statement that is fails alone", async () => {
    const { session, call } = overHttp((_, { body = "" }) =>
      body.length > 300 ? new Response("", { status: 413 }) : undefined,
    );
    const outcomes = ["", "", "", "", "", "x".repeat(300), ""].map((padding) => call("increment", padding));
    await expect.poll(() => outcomes.at(-1).now).toEqual({});
    expect([session.state.count, outcomes[5].now]).toEqual([6, { fate: "aborted", cause: "quota" }]);
  });

  test.each([
    ["a dead lease", () => new Response("", { status: 423 })],
    ["a proxy's 429", () => new Response("slow down", { status: 429 })],
    ["a network error", () => Promise.reject(new TypeError("fetch failed"))],
  ])("after %s it attaches again and resends", async (_, fault) => {
    const once = vi.fn().mockImplementationOnce(fault);
    const { session, requests } = overHttp((route) => (route === "frames" ? once() : undefined));
    await session.invoke("default", "increment", []);
    expect([requests.map(({ route }) => route), session.state.count]).toEqual([
      ["stream", "frames", "stream", "frames"],
      1,
    ]);
  });

  test("one frame is in flight at a time, for at most 30 s", async () => {
    const once = vi.fn().mockImplementationOnce(() => new Promise(() => {}));
    const { session, runtime, requests, call } = overHttp((route) => (route === "frames" ? once() : undefined));
    call("increment");
    await expect.poll(() => requests).toHaveLength(2);
    call("increment");
    await runtime.advance(29_000);
    expect(requests).toHaveLength(2);
    await runtime.advance(1000);
    await expect.poll(() => session.state.count).toBe(2);
  });
});

test("a WebSocket carries credentials in its first message, and not in its URL", async () => {
  const send = vi.fn();
  const dial = vi.fn(() => ({ send, close() {} }));
  const options = { url: "https://host.test/a/", dial, protocols: "extra", query: async () => ({ q: "a b" }) };
  const { runtime } = start({
    transport: webSocketTransport({ ...options, headers: async () => ({ Authorization: "t" }) }),
  });
  await runtime.advance();
  const [[url, protocols, events]] = dial.mock.calls;
  expect([url, protocols]).toEqual([
    expect.stringMatching(/^wss:\/\/host\.test\/a\/ws\?q=a\+b&client=[\w-]+$/),
    ["statewire.v1", "extra"],
  ]);
  events.open();
  expect(JSON.parse(send.mock.calls[0][0])).toEqual({
    headers: {
      authorization: "t",
      "statewire-version": '"2026-09-30";min-version="2026-09-13"',
      "statewire-protocol": 'default;version="2026-09-30";min-version="2026-09-13"',
    },
  });
});

test("a port opens with the context, keeps no timer, and loses only what a dead one had taken", async () => {
  const host = counterHost({ protocol: { ...DEFAULT_OFFER, ephemeral: true } });
  const ports = [];
  const connect = () => {
    const listeners = {};
    const connection = host.connect(`port-${ports.length}`, { send: (text) => listeners.message(text), close() {} });
    const port = {
      posted: [],
      postMessage(text) {
        if (port.isDead) throw new Error("Attempting to use a disconnected port object");
        port.posted.push(JSON.parse(text));
        queueMicrotask(() => connection.message(text));
      },
      disconnect: () => connection.close(),
      onMessage: { addListener: (message) => Object.assign(listeners, { message }) },
      onDisconnect: { addListener() {} },
    };
    ports.push(port);
    return port;
  };
  const { session, runtime, call } = start({ transport: portTransport(connect), context: { default: { a: 1 } } });
  await session.invoke("default", "increment", []);
  expect([ports[0].posted[0].ctx, runtime.pendingTimers]).toEqual([[{ protocol: "default", value: { a: 1 } }], 0]);
  ports[0].isDead = true;
  const lost = call("increment");
  await drain();
  await session.invoke("default", "increment", []);
  expect([lost.now, session.state.count]).toEqual([{ fate: "lost", cause: "stream-gone" }, 2]);
});

test("in process, a host that is unloaded is found again", async () => {
  let host = counterHost();
  const { session } = start({ transport: inProcessTransport(async () => host) });
  await session.invoke("default", "increment", []);
  const old = host;
  host = counterHost();
  await old.dispose();
  await expect.poll(() => session.state.count).toBe(0);
  await session.invoke("default", "increment", []);
  expect(session.state.count).toBe(1);
});
