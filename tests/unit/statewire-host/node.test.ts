import { once } from "node:events";
import { describe, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { serve, statewireHost } from "../../../lib/exports/node.ts";
import { createCounterElement, createMockTransport, settle } from "../../../lib/exports/testing.ts";
import { StatewireClient } from "../../../lib/statewire/client/public/client.ts";
import { StatewireHttp, StatewireWebsocket } from "../../../lib/statewire/client/public/transports.ts";
import { endpointOf } from "../../../lib/statewire/host/endpoint.ts";
import { drain } from "../../support/fake-runtime.ts";
import { counterHost, HEADERS, memoryClients } from "./peer.ts";

async function listening(endpoint) {
  const server = await serve(endpoint);
  onTestFinished(server.close);
  return server.url;
}

async function start(options) {
  const host = statewireHost({ transport: createCounterElement(), ...options });
  const url = await listening(host);
  onTestFinished(host.close);
  return { host, url };
}

function clientOf(transport) {
  const client = new StatewireClient({ transport });
  onTestFinished(() => client.dispose());
  return client;
}

async function dial(url) {
  const socket = new WebSocket(`${url}/ws?client=c`, "statewire.v1");
  await once(socket, "open");
  socket.send(JSON.stringify({ headers: HEADERS }));
  await once(socket, "message");
  return socket;
}

describe("statewireHost", () => {
  test("serves a socket client and a stream client the same state, and saves their watermarks", async () => {
    const clients = memoryClients();
    const { host, url } = await start({ clients });
    const both = [clientOf(StatewireWebsocket({ url, webSocket: WebSocket })), clientOf(StatewireHttp({ url }))];
    for (const client of both) await client.commands.increment();
    await expect.poll(() => both.map(({ state }) => state)).toEqual([{ count: 2 }, { count: 2 }]);
    host.finish({ reason: "gone" });
    await expect.poll(() => both.map(({ connection }) => connection.reason)).toEqual(["gone", "gone"]);
    await host.close();
    expect([...clients.records.values()].map(({ lanes }) => lanes)).toEqual([{ default: 1 }, { default: 1 }]);
  });

  test("refuses a handshake without the subprotocol or a client id, and everything after close", async () => {
    const { host, url } = await start();
    const upgrade = (path, headers) =>
      host.upgrade(new Request(url + path, { headers: { upgrade: "websocket", ...headers } }));
    expect(await (await upgrade("/ws?client=c")).json()).toEqual({ detail: "statewire.v1 is required" });
    await expect(once(new WebSocket(`${url}/ws`, "statewire.v1"), "open")).rejects.toThrow("400");
    await expect(host.upgrade(new Request(url))).rejects.toThrow("Upgrade: websocket");
    await host.close();
    expect([(await upgrade("/ws")).status, (await fetch(`${url}/stream`)).status]).toEqual([410, 410]);
  });

  test("a binary frame gets protocol-error, then close 1008", async () => {
    const socket = await dial((await start()).url);
    socket.send(Buffer.from("{}"));
    const [[fin], [code]] = await Promise.all([once(socket, "message"), once(socket, "close")]);
    expect([JSON.parse(fin).fin.reason, code]).toEqual(["protocol-error", 1008]);
  });
});

describe("a client that stops reading a real connection is cut off", () => {
  test.each([
    [
      "a socket",
      async (url) => {
        const socket = await dial(url);
        socket.pause();
        return () => socket.terminate();
      },
    ],
    [
      "a stream",
      async (url) => {
        const response = await fetch(`${url}/stream`, { headers: { ...HEADERS, "Statewire-Client-Id": "c" } });
        return () => response.body.cancel();
      },
    ],
  ])("%s", async (_, stall) => {
    const { host, document } = counterHost();
    onTestFinished(await stall(await listening(endpointOf(() => host))));
    for (let packet = 0; packet < 4000 && !host.isUnused; packet++) {
      document.draft.text = String(packet % 10).repeat(20_000);
      await drain();
    }
    expect(host.isUnused).toBe(true);
  });
});

test("createMockTransport lets a test play the host", async () => {
  const mock = createMockTransport({ count: 0 });
  const client = new StatewireClient({
    transport: mock.transport,
    context: { default: { page: 1 } },
    optimistic: (draft) => void draft.count++,
  });
  onTestFinished(() => client.dispose());
  const result = client.commands.add(new Date(0));
  await settle();
  expect([mock.attached, mock.clientId !== "", client.state]).toEqual([true, true, { count: 1 }]);
  expect(mock.commands).toEqual([{ method: "add", params: [new Date(0)], context: { page: 1 } }]);
  await mock.setState({ count: 5 });
  await mock.applied(1);
  expect(client.state).toEqual({ count: 5 });
  await mock.settle(1, new Date(1));
  expect(await result).toEqual(new Date(1));
  await mock.sendEnvelope({ idle: true });
  expect(client.isBusy).toBe(false);
  await mock.finish("gone", "bye");
  expect([client.connection.message, mock.attached]).toEqual(["bye", false]);
});
