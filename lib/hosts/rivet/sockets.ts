import { clientIdFromUrl, type Served } from "../../statewire/host/endpoint.ts";
import { malformed } from "../../statewire/host/fins.ts";
import { finishSocket, type Socket } from "../../statewire/host/sockets.ts";
import { headersOf } from "../../statewire/host/streams.ts";
import { metered } from "../edge/metered.ts";

export type RivetSocket = Socket & {
  readonly readyState: 0 | 1 | 2 | 3;
  readonly url?: string;
  addEventListener(type: "message" | "close" | "error", listener: (event: { data?: unknown }) => void): void;
};

export type RivetContext = { readonly request?: Request };

/** Attaches a socket that the gateway has already accepted. Its `url` is empty on the native runtime. */
export function acceptSocket(engine: Served, { request }: RivetContext, socket: RivetSocket): void {
  let clientId: string;
  try {
    clientId = clientIdFromUrl(request?.url ?? socket.url);
  } catch (error) {
    finishSocket(socket, malformed((error as Error).message));
    return;
  }
  const connection = engine.connect(clientId, metered(socket), { headers: request && headersOf(request) });
  socket.addEventListener("message", ({ data }) => connection?.message(data));
  socket.addEventListener("close", () => connection?.close());
  socket.addEventListener("error", () => connection?.close());
}
