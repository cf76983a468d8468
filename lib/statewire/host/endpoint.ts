import { CLIENT_ID_PATTERN, WS_SUBPROTOCOL } from "../wire/names.ts";
import type { HostEngine } from "./engine.ts";
import type { Socket } from "./sockets.ts";
import { detail, headersOf } from "./streams.ts";

/** One accepted socket, as a server exposes it. */
export type AcceptedSocket = Socket & {
  onmessage: ((event: { data: unknown }) => void) | null;
  onclose: (() => void) | null;
};

/** An accepted handshake. Answer it with `protocol`, then hand over the socket. */
export type Upgrade = { readonly protocol: typeof WS_SUBPROTOCOL; attach(socket: AcceptedSocket): void };

/** What a server needs of whatever it serves. */
export type Endpoint = {
  fetch(request: Request): Promise<Response>;
  upgrade(request: Request): Promise<Response | Upgrade>;
};

export type Served = Pick<HostEngine, "connect" | "stream" | "frames">;

export const isUpgrade = (request: Request): boolean => request.headers.get("upgrade")?.toLowerCase() === "websocket";

/** The `client` query parameter. Throws if it is missing or invalid. */
export function clientIdFromUrl(url: string | null | undefined): string {
  const clientId = new URL(url ?? "", "http://localhost").searchParams.get("client");
  if (clientId === null || !CLIENT_ID_PATTERN.test(clientId)) {
    throw new Error("statewire: the client query parameter is missing or invalid");
  }
  return clientId;
}

/** The data if it is text. Otherwise it closes the socket and returns `null`. */
export function textFrameOrClose(socket: Pick<Socket, "close">, data: unknown): string | null {
  if (typeof data === "string") return data;
  socket.close(1008, "text frames only");
  return null;
}

/** The client id of a valid handshake, or the response that refuses it. */
export function readHandshake(request: Request): string | Response {
  const offered = request.headers.get("sec-websocket-protocol")?.split(",") ?? [];
  if (!offered.some((name) => name.trim() === WS_SUBPROTOCOL)) return detail(400, `${WS_SUBPROTOCOL} is required`);
  try {
    return clientIdFromUrl(request.url);
  } catch (error) {
    return detail(400, (error as Error).message);
  }
}

/** Serves a path that ends in `/stream` or `/frames`; `undefined` for any other. */
export function serveHttp(engine: () => Served, request: Request): Promise<Response> | Response | undefined {
  const { pathname } = new URL(request.url);
  const only = (methods: string[], serve: () => Promise<Response>) =>
    methods.includes(request.method) ? serve() : detail(405, "method not allowed", { allow: methods.join(", ") });
  if (pathname.endsWith("/stream")) return only(["GET", "POST"], () => engine().stream(request));
  if (pathname.endsWith("/frames")) return only(["POST"], () => engine().frames(request));
  return undefined;
}

/** Routes by the end of the path. `engine` is asked at the moment of use, so instances can come and go. */
export function endpointOf(engine: () => Served): Endpoint {
  return {
    async fetch(request) {
      if (isUpgrade(request)) return detail(426, "sockets are served by upgrade");
      return serveHttp(engine, request) ?? detail(404, "not found");
    },
    async upgrade(request) {
      if (!isUpgrade(request)) throw new Error("statewire: upgrade needs a request with Upgrade: websocket");
      const clientId = readHandshake(request);
      if (clientId instanceof Response) return clientId;
      const headers = headersOf(request);
      return {
        protocol: WS_SUBPROTOCOL,
        attach(socket) {
          const connection = engine().connect(clientId, socket, { headers });
          socket.onmessage = ({ data }) => connection?.message(data);
          socket.onclose = () => connection?.close();
        },
      };
    },
  };
}
