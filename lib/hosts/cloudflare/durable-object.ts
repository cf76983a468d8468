import type * as handlers from "./handlers.ts";
import { statewireHandlers, upgradeRequired } from "./handlers.ts";
import type * as platform from "./platform.ts";
import type { SocketAttachment } from "./sockets.ts";
import type * as storage from "./storage.ts";

export declare namespace StatewireDurableObject {
  type WebSocket = platform.HibernatingSocket;
  type Attachment = SocketAttachment;
  type Context = platform.ObjectContext;
  type Storage = platform.KeyValueStorage;
  type DurableTransport = storage.DurableTransport;
  type Transport = handlers.Transport;
  type TransportFactory<Env> = (restored: unknown, env: Env) => handlers.Element;
  type Handlers = handlers.Handlers;
  type Options = handlers.Options;
  type Namespace = platform.Namespace;
  type Stub = platform.Stub;
  interface Instance<Env, Ctx extends Context = Context> {
    readonly ctx: Ctx;
    readonly env: Env;
    readonly statewire: Handlers;
    /** Override it in place of passing an element. */
    transport(): handlers.Element;
    /** Every request that is not Statewire's. The default answers 426. */
    onRequest(request: Request): Response | Promise<Response>;
    fetch(request: Request): Response | Promise<Response>;
    webSocketMessage(socket: WebSocket, message: string | ArrayBuffer): void;
    webSocketClose(socket: WebSocket): void;
    webSocketError(socket: WebSocket): void;
  }
  /** Give `DurableObjectState` as `Ctx` to have all of its type on `this.ctx`. */
  type Class<Env, Ctx extends Context = Context> = new (ctx: Ctx, env: Env) => Instance<Env, Ctx>;
}

/** A complete Durable Object class to extend. With a factory in place of an element, its state is saved and restored. */
export function StatewireDurableObject<Env = unknown, Ctx extends platform.ObjectContext = platform.ObjectContext>(
  transport?: handlers.Element | StatewireDurableObject.TransportFactory<Env>,
  options: StatewireDurableObject.Options = {},
): StatewireDurableObject.Class<Env, Ctx> {
  return class {
    readonly ctx: Ctx;
    readonly env: Env;
    readonly statewire: handlers.Handlers;

    constructor(ctx: Ctx, env: Env) {
      this.ctx = ctx;
      this.env = env;
      // `transport()` is called on first use, by when a subclass has set its fields.
      this.statewire =
        typeof transport === "function"
          ? statewireHandlers(ctx, (restored) => transport(restored, env), options)
          : statewireHandlers(ctx, () => this.transport(), { ...options, persistSnapshot: false });
    }

    transport(): handlers.Element {
      if (transport && typeof transport !== "function") return transport;
      throw new Error("statewire: pass StatewireDurableObject a transport, or override transport()");
    }

    onRequest(_request: Request): Response | Promise<Response> {
      return upgradeRequired();
    }

    fetch(request: Request): Response | Promise<Response> {
      return this.statewire.fetch(request, () => this.onRequest(request));
    }

    webSocketMessage(socket: platform.HibernatingSocket, message: string | ArrayBuffer): void {
      this.statewire.webSocketMessage(socket, message);
    }

    webSocketClose(socket: platform.HibernatingSocket): void {
      this.statewire.webSocketClose(socket);
    }

    webSocketError(socket: platform.HibernatingSocket): void {
      this.statewire.webSocketError(socket);
    }
  };
}
