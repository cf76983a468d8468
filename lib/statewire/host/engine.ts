import type { Fin } from "../wire/packet.ts";
import { Core } from "./core.ts";
import { type EngineOptions, settingsOf } from "./options.ts";
import type { Attach, Service } from "./service.ts";
import { type Socket, type SocketConnection, type SocketConnectOptions, SocketSession } from "./sockets.ts";
import { Streams } from "./streams.ts";

/** Serves one instance of a service over any text socket and over HTTP. It does no I/O of its own. */
export class HostEngine {
  readonly #core: Core;
  readonly #streams: Streams;

  constructor(service: Service, options: EngineOptions = {}) {
    this.#core = new Core(service, settingsOf(options));
    this.#streams = new Streams(this.#core);
  }

  /** It has no connection and no running command. */
  get isUnused(): boolean {
    return this.#core.isUnused;
  }

  get isDisposed(): boolean {
    return this.#core.isDisposed;
  }

  /** Work in progress beyond the running commands, such as a run. Clients see it as `idle: false`. */
  readonly setBusy = (busy: boolean): void => this.#core.setBusy(busy);

  /** Takes an open socket, whose first message brings its headers. `null` means that it was refused and closed. */
  readonly connect = (
    clientId: string,
    socket: Socket,
    options: SocketConnectOptions = {},
  ): SocketConnection | null => {
    const session = new SocketSession(this.#core, clientId, socket, options);
    return session.link.ended ? null : session;
  };

  /** Serves `GET` or `POST {base}/stream`. */
  readonly stream = (request: Request): Promise<Response> => this.#streams.stream(request);

  /** Serves `POST {base}/frames`. */
  readonly frames = (request: Request): Promise<Response> => this.#streams.frames(request);

  /** Ends every present attach. */
  readonly finish = (fin: Fin): void => this.#core.finish(fin);

  /** Ends the attaches that `match` accepts, or all, with fin `reconnect`; the code defaults to `reauthorize`. */
  readonly reconnect = (match?: (attach: Attach) => boolean, code?: string, options?: { retry?: number }): void => {
    for (const attach of [...this.#core.attachments.keys()])
      if (match?.(attach) ?? true) attach.reconnect(code, options);
  };

  /** Ends every attach with `reconnect` / `evicted`. Resolves once the watermarks are stored. */
  readonly dispose = (): Promise<void> => this.#core.dispose();
}
