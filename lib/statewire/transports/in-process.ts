import type { Socket, SocketEvents } from "../../io/socket.ts";
import type { Transport } from "../client/transport.ts";
import { attachSocket } from "./socket.ts";

/** What is used of a socket host. `null` refuses the attach. */
export type LocalHost = {
  connect(clientId: string, socket: Socket): { message(text: string): void; close(): void } | null;
};

/**
 * Attaches to a host in this program, which `find` gives afresh for each attach. Texts cross in a microtask, so
 * neither side is ever called from inside its own code.
 */
export function inProcessTransport(find: () => LocalHost | Promise<LocalHost>): Transport {
  return {
    local: true,
    attach(request, events, signal) {
      const prepare = async () => {
        const host = await find();
        return { headers: request.headers, open: (socket: SocketEvents) => join(host, request.clientId, socket) };
      };
      return attachSocket(prepare, request, events, signal);
    },
  };
}

function join(host: LocalHost, clientId: string, events: SocketEvents): Socket {
  const close = () => queueMicrotask(() => events.close());
  const connection = host.connect(clientId, { send: (text) => queueMicrotask(() => events.message(text)), close });
  if (connection) queueMicrotask(() => events.open());
  else close();
  return {
    send: (text) => queueMicrotask(() => connection?.message(text)),
    close: () => queueMicrotask(() => connection?.close()),
  };
}
