import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { metered } from "../../../lib/hosts/edge/metered.ts";
import { serve } from "../../../lib/hosts/node/serve.ts";
import { relay } from "../../../lib/hosts/rivet/relay.ts";
import { endpointOf } from "../../../lib/statewire/host/endpoint.ts";
import { drain } from "../../support/fake-runtime.ts";
import { counterHost, HEADERS } from "../statewire-host/peer.ts";

const MIB = 1024 * 1024;

async function listen(endpoint) {
  const server = await serve(endpoint);
  onTestFinished(server.close);
  return server.url;
}

const open = (url) => new WebSocket(`${url}/ws?client=c`, "statewire.v1");

/** Replaces a text of 1 MiB until `isOver`, and says how many were sent. It gives up at 200. */
async function flood(document, isOver) {
  let sent = 0;
  for (; !isOver() && sent < 200; sent++) {
    document.apply([{ op: "replace", path: ["text"], value: String(sent % 10).repeat(MIB) }]);
    await drain();
  }
  return sent;
}

test.each([
  ["Node's server", (url) => url],
  [
    "Rivet's relay",
    (url) => listen({ upgrade: async () => ({ attach: (socket) => relay(socket, async () => open(url)) }) }),
  ],
])("%s cuts off a real socket that has stopped reading, and says why", async (_, front) => {
  const { host, document } = counterHost();
  const socket = open(await front(await listen(endpointOf(() => host))));
  await once(socket, "open");
  socket.send(JSON.stringify({ headers: HEADERS }));
  await once(socket, "message");
  socket.pause();
  expect(await flood(document, () => host.isUnused)).toBeLessThan(200);

  let last;
  socket.on("message", (data) => (last = data));
  socket.resume();
  await once(socket, "close");
  expect(JSON.parse(last).fin).toEqual({ reason: "reconnect", code: "client-fell-behind" });
});

test("a socket that hides its backlog is told to reconnect after 64 MiB", async () => {
  const { host, document } = counterHost();
  let last;
  host
    .connect("c", metered({ send: (data) => (last = data), close() {} }))
    .message(JSON.stringify({ headers: HEADERS }));
  await drain();
  expect(await flood(document, () => host.isUnused)).toBe(65);
  expect(JSON.parse(last).fin).toEqual({ reason: "reconnect", code: "client-fell-behind" });
});
