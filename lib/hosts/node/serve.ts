import { once } from "node:events";
import { createServer, type IncomingMessage, STATUS_CODES } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { getRequestListener } from "@hono/node-server";
import { type WebSocket, WebSocketServer } from "ws";
import { type AcceptedSocket, type Endpoint, isUpgrade } from "../../statewire/host/endpoint.ts";
import { detail } from "../../statewire/host/streams.ts";
import { MAX_FRAME_BYTES } from "../../statewire/wire/limits.ts";
import { WS_SUBPROTOCOL } from "../../statewire/wire/names.ts";

/** How long a peer has to take its fin and answer the close. */
const CLOSE_GRACE_MS = 1000;
const BACKLOG_CONNECTIONS = 4096;

export type ServeOptions = {
  /** The default, 0, takes a free one. */
  readonly port?: number;
  /** The default is `127.0.0.1`. */
  readonly hostname?: string;
};

export type Server = {
  /** Such as `http://127.0.0.1:8787`. */
  readonly url: string;
  readonly port: number;
  /** Stops listening and drops what is still connected. Close the hosts first, so that their clients get a fin. */
  close(): Promise<void>;
};

/** A write costs more than all else in a small packet, and an idle turn takes a few microseconds. */
const GATHERED_TURNS = 4;

/** For a host's `defer` option: all that a few turns of the event loop change leaves in one packet. */
export function afterIo(flush: () => void): void {
  const turn = (left: number) => (left > 0 ? setImmediate(turn, left - 1) : flush());
  turn(GATHERED_TURNS);
}

function requestOf({ url = "/", headersDistinct }: IncomingMessage, origin: string): Request {
  const headers = Object.entries(headersDistinct).map(([name, values = []]): [string, string] => [
    name,
    values.join(name === "cookie" ? "; " : ", "),
  ]);
  return new Request(origin + url, { headers });
}

async function refuse(socket: Duplex, response: Response): Promise<void> {
  const body = await response.text();
  const headers = {
    ...Object.fromEntries(response.headers),
    connection: "close",
    "content-length": Buffer.byteLength(body),
  };
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  socket.end(`HTTP/1.1 ${response.status} ${STATUS_CODES[response.status]}\r\n${lines.join("")}\r\n${body}`, () =>
    socket.destroy(),
  );
}

function accepted(ws: WebSocket): AcceptedSocket {
  const socket: AcceptedSocket = {
    send: (data) => ws.send(data),
    close: (code, reason) => ws.close(code, reason),
    get bufferedAmount() {
      return ws.bufferedAmount;
    },
    onmessage: null,
    onclose: null,
  };
  ws.on("message", (data, isBinary) => socket.onmessage?.({ data: isBinary ? data : data.toString() }));
  ws.on("close", () => socket.onclose?.());
  // A close follows every error.
  ws.on("error", () => {});
  return socket;
}

/** Serves an endpoint, such as a `statewireHost`, over HTTP and WebSocket. */
export async function serve(
  endpoint: Endpoint,
  { port = 0, hostname = "127.0.0.1" }: ServeOptions = {},
): Promise<Server> {
  const server = createServer(
    getRequestListener((request) => endpoint.fetch(request), { overrideGlobalObjects: false }),
  );
  const sockets = new WebSocketServer({
    noServer: true,
    // Above the wire's limit, so that a frame a little too large gets its fin from the host.
    maxPayload: 2 * MAX_FRAME_BYTES,
    handleProtocols: () => WS_SUBPROTOCOL,
  });
  server.listen({ port, host: hostname, backlog: BACKLOG_CONNECTIONS });
  await once(server, "listening");
  const address = server.address() as AddressInfo;
  const url = `http://${address.family === "IPv6" ? `[${address.address}]` : address.address}:${address.port}`;

  server.on("upgrade", async (message, socket, head) => {
    socket.on("error", () => socket.destroy());
    try {
      const request = requestOf(message, url);
      const outcome = isUpgrade(request) ? await endpoint.upgrade(request) : detail(400, "only WebSocket is served");
      if (outcome instanceof Response) await refuse(socket, outcome);
      else sockets.handleUpgrade(message, socket, head, (ws) => outcome.attach(accepted(ws)));
    } catch (error) {
      console.error("statewire:", error);
      socket.destroy();
    }
  });

  return {
    url,
    port: address.port,
    async close() {
      const closed = once(server.close(), "close");
      for (const ws of sockets.clients) ws.close(1001);
      const timer = setTimeout(() => {
        server.closeAllConnections();
        for (const ws of sockets.clients) ws.terminate();
      }, CLOSE_GRACE_MS);
      await closed;
      clearTimeout(timer);
    },
  };
}
