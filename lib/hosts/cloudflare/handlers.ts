import type { ResourceElement } from "@assistant-ui/tap";
import { EVICTED, reconnectFin } from "../../statewire/host/fins.ts";
import {
  type HostTransport,
  type ResourceHostOptions,
  type SocketHost,
  StatewireSocketHost,
} from "../../statewire/host/resources/socket-host.ts";
import type { Caller } from "../../statewire/host/service.ts";
import { detail } from "../../statewire/host/streams.ts";
import type { Fin } from "../../statewire/wire/packet.ts";
import type { HibernatingSocket, ObjectContext } from "./platform.ts";
import { HibernatingSockets } from "./sockets.ts";
import { clientStoreOf, type DurableTransport, SNAPSHOT_KEY, SnapshotWriter } from "./storage.ts";

export type Element = ResourceElement<HostTransport>;
/** A function mounts durably: it is given the last snapshot, or `undefined`. */
export type Transport = Element | ((restored: unknown) => Element);

export type Options = Omit<ResourceHostOptions, "onDetach"> & {
  /** `false` keeps the watermarks, but neither reads nor writes a snapshot. */
  readonly persistSnapshot?: boolean;
};

export type Handlers = {
  /** Serves upgrades, `/stream` and `/frames`, and gives any other request to `otherwise`. */
  fetch(request: Request, otherwise?: (request: Request) => Response | Promise<Response>): Response | Promise<Response>;
  webSocketMessage(socket: HibernatingSocket, message: string | ArrayBuffer): void;
  webSocketClose(socket: HibernatingSocket): void;
  webSocketError(socket: HibernatingSocket): void;
  finish(fin: Fin): void;
  /** Ends the attaches that `match` accepts, or all, with fin `reconnect`. It does not wake the host. */
  reconnect(
    match?: (attach: Pick<Caller, "clientId" | "auth">) => boolean,
    code?: string,
    options?: { retry?: number },
  ): void;
  dispose(): void;
};

export const upgradeRequired = (): Response => detail(426, "expected a WebSocket upgrade, /stream or /frames");

function snapshotSourceOf(host: SocketHost): DurableTransport {
  const own = () => host.transport as HostTransport & DurableTransport;
  if ("snapshot" in host.transport) return { snapshot: () => own().snapshot(), subscribe: own().subscribe };
  return { snapshot: () => host.document.value, subscribe: (listener) => host.document.subscribe(listener) };
}

/** The handlers that make an existing Durable Object class a host. Call it from the constructor. */
export function statewireHandlers(ctx: ObjectContext, transport: Transport, options: Options = {}): Handlers {
  const { storage } = ctx;
  const { persistSnapshot = true, onError = console.error } = options;
  const durable = typeof transport === "function" && persistSnapshot;
  let restored: unknown;
  if (durable) {
    if (!storage || !ctx.blockConcurrencyWhile)
      throw new Error("statewire: a durable mount needs the object's storage");
    void ctx.blockConcurrencyWhile(async () => {
      restored = await storage.get(SNAPSHOT_KEY);
    });
  }

  let host: SocketHost | undefined;
  let writer: SnapshotWriter | undefined;
  let disposed = false;
  const sockets = new HibernatingSockets(ctx, () => {
    if (host) return host;
    host = StatewireSocketHost(
      typeof transport === "function" ? transport(restored) : transport,
      { heartbeatIntervalMs: 0, ...options, onDetach: () => writer?.flush() },
      { clients: storage && clientStoreOf(storage), hibernatable: true },
    );
    if (durable && storage) writer = new SnapshotWriter(storage, snapshotSourceOf(host), onError);
    return host;
  });
  const closed = (socket: HibernatingSocket) => {
    if (!disposed) sockets.closed(socket);
  };

  return {
    fetch: (request, otherwise = upgradeRequired) =>
      disposed ? detail(410, "the host has closed") : (sockets.fetch(request) ?? otherwise(request)),
    webSocketMessage(socket, message) {
      if (!disposed) sockets.message(socket, message);
    },
    webSocketClose: closed,
    webSocketError: closed,
    finish(fin) {
      if (host) host.finish(fin);
      else sockets.finish(fin, () => true);
      writer?.flush();
    },
    reconnect(match = () => true, code, retry) {
      if (host) host.reconnect(({ caller }) => match(caller), code, retry);
      sockets.finish(
        reconnectFin(code, retry),
        ({ authorized, clientId, auth }) => !!authorized && match({ clientId, auth }),
      );
    },
    dispose() {
      if (disposed) return;
      disposed = true;
      writer?.close();
      if (host) void host.dispose();
      else sockets.finish(EVICTED, () => true);
    },
  };
}
