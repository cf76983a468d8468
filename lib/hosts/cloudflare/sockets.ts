import { isUpgrade, readHandshake, type Served, serveHttp } from "../../statewire/host/endpoint.ts";
import { reconnectFin } from "../../statewire/host/fins.ts";
import { finishSocket, type Resumption, type SocketConnection } from "../../statewire/host/sockets.ts";
import { headersOf } from "../../statewire/host/streams.ts";
import { isRecord, isString } from "../../statewire/wire/json.ts";
import { WS_HEARTBEAT, WS_SUBPROTOCOL } from "../../statewire/wire/names.ts";
import type { Selection } from "../../statewire/wire/negotiation.ts";
import type { Fin } from "../../statewire/wire/packet.ts";
import { metered } from "../edge/metered.ts";
import { type HibernatingSocket, type ObjectContext, workers } from "./platform.ts";

/** What a socket carries through hibernation. */
export type SocketAttachment = {
  readonly clientId: string;
  readonly authorized?: boolean;
  readonly authorizedAt?: number;
  readonly selection?: Selection;
  readonly auth?: unknown;
  /** Absent before the hello, and `null` if the attach cannot be restored. */
  readonly resume?: Resumption | null;
};

function attachmentOf(socket: HibernatingSocket): SocketAttachment | undefined {
  const attachment = socket.deserializeAttachment();
  return isRecord(attachment) && isString(attachment.clientId) ? (attachment as SocketAttachment) : undefined;
}

function ifOpen(action: () => void): void {
  try {
    action();
  } catch {
    // The runtime throws on a socket that has closed, and lists it for a while yet.
  }
}

/** A Durable Object's sockets, which stay open while the object sleeps. The engine is not asked for until needed. */
export class HibernatingSockets {
  readonly #ctx: ObjectContext;
  readonly #open: () => Served;
  readonly #connections = new WeakMap<HibernatingSocket, SocketConnection | null>();
  #awake = false;

  constructor(ctx: ObjectContext, open: () => Served) {
    this.#ctx = ctx;
    this.#open = open;
    // A client's heartbeat is answered without waking the object.
    ctx.setWebSocketAutoResponse?.(new workers.WebSocketRequestResponsePair(WS_HEARTBEAT, WS_HEARTBEAT));
  }

  /** Serves an upgrade, `/stream` or `/frames`; `undefined` for any other request. */
  fetch(request: Request): Response | Promise<Response> | undefined {
    if (!isUpgrade(request)) return serveHttp(() => this.wake(), request);
    const clientId = readHandshake(request);
    if (clientId instanceof Response) return clientId;
    const engine = this.wake();
    const { 0: client, 1: server } = new workers.WebSocketPair();
    this.#ctx.acceptWebSocket(server);
    server.serializeAttachment({ clientId });
    this.#connect(engine, server, { clientId }, headersOf(request));
    const init = { status: 101, webSocket: client, headers: { "sec-websocket-protocol": WS_SUBPROTOCOL } };
    return new Response(null, init);
  }

  message(socket: HibernatingSocket, data: unknown): void {
    this.wake();
    this.#connections.get(socket)?.message(data);
  }

  closed(socket: HibernatingSocket): void {
    this.#connections.get(socket)?.close();
    this.#connections.set(socket, null);
    ifOpen(() => socket.close(1000));
  }

  /** Ends the sockets that `match` accepts, without waking the engine. */
  finish(fin: Fin, match: (attachment: SocketAttachment) => boolean): void {
    for (const socket of this.#ctx.getWebSockets()) {
      const attachment = attachmentOf(socket);
      if (attachment && match(attachment)) this.#end(socket, fin);
    }
  }

  /** The engine, with every retained socket attached to it, so that all of them see what happens next. */
  wake(): Served {
    const engine = this.#open();
    if (this.#awake) return engine;
    this.#awake = true;
    for (const socket of this.#ctx.getWebSockets()) {
      if (this.#connections.has(socket)) continue;
      const attachment = attachmentOf(socket);
      if (!attachment) ifOpen(() => socket.close(1008, "malformed attachment"));
      // The upgrade's headers are gone, and the first message must not get to stand in for them.
      else if (!attachment.authorized || attachment.resume === null) this.#end(socket, reconnectFin("hibernated"));
      else this.#connect(engine, socket, attachment);
    }
    return engine;
  }

  #end(socket: HibernatingSocket, fin: Fin): void {
    ifOpen(() => finishSocket(socket, fin));
    this.#connections.get(socket)?.close();
    this.#connections.set(socket, null);
  }

  #connect(engine: Served, socket: HibernatingSocket, restored: SocketAttachment, headers?: Record<string, string>) {
    let attachment = restored;
    const connection = engine.connect(restored.clientId, metered(socket), {
      ...restored,
      resume: restored.resume ?? undefined,
      headers,
      onAuthorized(auth, selection, authorizedAt) {
        attachment = { clientId: restored.clientId, authorized: true, authorizedAt, selection, auth };
        socket.serializeAttachment(attachment);
      },
      onResumable(resume) {
        try {
          socket.serializeAttachment({ ...attachment, resume: resume ?? null });
        } catch {
          // The runtime limits an attachment's size, and a context may be larger.
          socket.serializeAttachment({ ...attachment, resume: null });
        }
      },
    });
    this.#connections.set(socket, connection);
  }
}
