import type { Socket, SocketEvents } from "../../io/socket.ts";
import type { Transport } from "../client/transport.ts";
import { attachSocket } from "./socket.ts";

/** What is used of an extension's runtime port. */
export type Port = {
  postMessage(message: unknown): void;
  disconnect(): void;
  readonly onMessage: { addListener(listener: (message: unknown) => void): void };
  readonly onDisconnect: { addListener(listener: () => void): void };
};

/** Connecting is what starts a stopped worker, so there is no reason to stay away for long. */
const BACKOFF = { firstMs: 50, maxMs: 1000 };

/** Attaches over a new port each time. Its messages are the texts that a WebSocket would carry, with no client id. */
export function portTransport(connect: () => Port): Transport {
  const open = (events: SocketEvents): Socket => {
    const port = connect();
    port.onMessage.addListener((message) => events.message(String(message)));
    port.onDisconnect.addListener(() => events.close());
    queueMicrotask(() => events.open());
    return { send: (text) => port.postMessage(text), close: () => port.disconnect() };
  };
  return {
    local: true,
    backoff: BACKOFF,
    attach: (request, events, signal) =>
      attachSocket(() => ({ headers: request.headers, open }), request, events, signal),
  };
}
