import { once } from "node:events";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { expect, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { Peer } from "../../unit/statewire-host/peer.ts";

/** A hand-driven client on a real socket. Resolves once the host has said something, or closed. */
export async function dialSocket(base, clientId, headers, query = {}) {
  const peer = new Peer();
  const socket = new WebSocket(`${base}/ws?${new URLSearchParams({ client: clientId, ...query })}`, "statewire.v1");
  socket.on("message", (data) => peer.socket.send(data.toString()));
  socket.on("close", (code) => peer.socket.close(code));
  peer.connection = { message: (text) => socket.send(text), close: () => socket.terminate() };
  onTestFinished(peer.connection.close);
  await once(socket, "open");
  socket.on("error", () => {});
  await peer.send({ headers });
  await expect.poll(() => peer.socket.sent.length + peer.socket.closes.length).toBeGreaterThan(0);
  return peer;
}

/** The same over SSE. A refusal is shown as the fin that it means. */
export async function dialStream(base, clientId, headers) {
  const peer = new Peer();
  const life = new AbortController();
  onTestFinished(() => life.abort());
  const response = await fetch(`${base}/stream`, {
    headers: { ...headers, "Statewire-Client-Id": clientId },
    signal: life.signal,
  });
  if (!response.ok) {
    const body = await response.text();
    peer.socket.send(response.status === 401 ? '{"fin":{"reason":"unauthorized"}}' : body);
    return peer;
  }
  const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  const closed = () => peer.socket.close();
  events.pipeTo(new WritableStream({ write: ({ data }) => peer.socket.send(data) })).then(closed, closed);

  const post = async (body) => {
    const lease = { "Statewire-Lease": response.headers.get("Statewire-Lease"), "Content-Type": "application/json" };
    const receipt = await fetch(`${base}/frames`, { method: "POST", headers: lease, body });
    const text = await receipt.text();
    if (receipt.status === 409) peer.socket.send(text);
  };
  let posted = Promise.resolve();
  peer.connection = {
    message(body) {
      posted = posted.then(() => post(body)).catch(closed);
    },
    close: () => life.abort(),
  };
  await expect.poll(() => peer.hello).toBeDefined();
  return peer;
}
