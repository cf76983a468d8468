import { describe, expect, test } from "vitest";
import { endpointOf } from "../../../lib/statewire/host/endpoint.ts";
import { drain } from "../../support/fake-runtime.ts";
import { counterHost, gate, HEADERS, statement } from "./peer.ts";

function served(...args) {
  const parts = counterHost(...args);
  const { fetch } = endpointOf(() => parts.host);
  const request = (path, init) => fetch(new Request(`http://localhost/base${path}`, init));
  async function open({ headers, ...init } = {}) {
    const response = await request("/stream", {
      headers: { ...HEADERS, "Statewire-Client-Id": "c", ...headers },
      ...init,
    });
    let reader;
    return {
      response,
      async next() {
        reader ??= response.body.getReader();
        return new TextDecoder().decode((await reader.read()).value);
      },
      post: (frame) =>
        request("/frames", {
          method: "POST",
          headers: { "Statewire-Lease": response.headers.get("Statewire-Lease") },
          body: JSON.stringify(frame),
        }),
    };
  }
  return { ...parts, request, open };
}

const frame = (seq, method = "add", ...params) => ({ cmd: [statement(seq, method, ...params)] });

describe("a stream", () => {
  test("takes a first frame, sends events and pings, and its lease alone authorizes frames", async () => {
    const { open, runtime } = served({ authorize: ({ headers }) => void expect(headers.token).toBe("t") });
    const stream = await open({ method: "POST", headers: { token: "t" }, body: JSON.stringify(frame(1)) });
    expect(stream.response.headers.get("content-type")).toBe("text/event-stream");
    expect(await stream.next()).toMatch(/^data: {"syn":.*"seq":0.*}\n\n$/);
    expect(await stream.next()).toContain('"payload":1');
    expect((await stream.post(frame(2))).status).toBe(200);
    expect(await stream.next()).toContain('"payload":2');
    await runtime.advance(15_000);
    expect(await stream.next()).toBe(": ping\n\n");
  });

  test.each([
    [400, "protocol-error", { headers: { "Statewire-Client-Id": "a b" } }],
    [400, "invalid-negotiation", { headers: { "Statewire-Version": "1" } }],
    [406, "unsupported-version", { headers: { "Statewire-Version": '"2020-01-01"' } }],
    [400, "protocol-error", { method: "POST", body: "{}" }],
  ])("is refused with %i and a fin %s", async (status, why, init) => {
    const { open, host } = served();
    const { response } = await open(init);
    const { fin } = await response.json();
    expect([response.status, fin.code ?? fin.reason, host.isUnused]).toEqual([status, why, true]);
  });

  test("is refused by authorize's own response, for another identity, and when the host is full", async () => {
    const refusal = new Response("no", { status: 401 });
    const { open } = served({ maxSubscribers: 2, authorize: ({ headers }) => headers.user ?? Promise.reject(refusal) });
    const as = async (user) => (await open({ headers: { user } })).response;
    expect((await open()).response).toBe(refusal);
    const responses = [await as("ann"), await as("bob"), await as("ann"), await as("ann")];
    expect(responses.map(({ status }) => status)).toEqual([200, 403, 200, 503]);
    expect(responses[3].headers.get("retry-after")).toBe("1");
  });

  test("that is not read is cut off after streamQueueSize packets", async () => {
    const { open, document } = served({ streamQueueSize: 3 });
    const { response } = await open();
    for (let packet = 0; packet < 10; packet++) {
      document.draft.count++;
      await drain();
    }
    const events = (await response.text()).trim().split("\n\n");
    expect([events.length, events.at(-1)]).toEqual([
      4,
      'data: {"fin":{"reason":"reconnect","code":"client-fell-behind"}}',
    ]);
  });

  test("ends with its reader or its request, and the lease with it", async () => {
    const { open } = served();
    const life = new AbortController();
    const [cancelled, aborted] = [await open(), await open({ signal: life.signal })];
    await cancelled.response.body.cancel();
    life.abort();
    for (const stream of [cancelled, aborted]) expect((await stream.post(frame(1))).status).toBe(423);
  });
});

describe("frames", () => {
  test("a gap is 409, no capacity 429 and too much 413, and the stream lives on", async () => {
    const stream = await served({ maxInflightCommands: 1 }, { handlers: { slow: () => gate().promise } }).open();
    const gap = await stream.post(frame(2));
    expect([gap.status, await gap.json()]).toEqual([409, { syn: { protocols: [{ name: "default", seq: 0 }] } }]);
    expect((await stream.post(frame(1, "add", "x".repeat(8 * 1024 * 1024)))).status).toBe(413);
    expect(
      (await stream.post({ cmd: Array.from({ length: 257 }, (_, index) => statement(index + 1, "add")) })).status,
    ).toBe(413);
    expect((await stream.post(frame(1, "slow"))).status).toBe(200);
    const full = await stream.post(frame(2));
    expect([full.status, full.headers.get("retry-after"), (await full.json()).syn.retry]).toEqual([429, "1", 1000]);
  });

  test("a malformed one is 400, and ends the stream with protocol-error", async () => {
    const stream = await served().open();
    expect((await stream.post({ cmd: [] })).status).toBe(400);
    expect(await stream.response.text()).toContain('"fin":{"reason":"protocol-error"');
  });
});

test("other requests get 404, 405, 423 or 426", async () => {
  const { request } = served();
  const responses = [
    await request("/other"),
    await request("/frames"),
    await request("/frames", { method: "POST" }),
    await request("/ws", { headers: { upgrade: "websocket" } }),
  ];
  expect(responses.map(({ status }) => status)).toEqual([404, 405, 423, 426]);
  expect(responses[1].headers.get("allow")).toBe("POST");
});
