import { coalesced } from "../../io/coalesced.ts";
import { delay } from "../../io/runtime.ts";
import { Listeners } from "../../outbox/listeners.ts";
import { carriesContext, checkHello, DEFAULT_OFFER, type Offer, offerHeaders } from "../wire/negotiation.ts";
import { type Answer, type Fin, type Hello, isHello, type Packet, readPacket } from "../wire/packet.ts";
import { check, ProtocolError } from "../wire/protocol-error.ts";
import { type ConnectionState, errorText, type Wake } from "./connection.ts";
import { type Context, Contexts } from "./contexts.ts";
import { Dispatcher, type DispatcherOptions, type InvokeOptions } from "./dispatcher.ts";
import { Documents } from "./documents.ts";
import { Link } from "./link.ts";
import { StatewireSendError } from "./send-error.ts";
import type { Attach, AttachEvents, Transport } from "./transport.ts";

export type SessionOptions = DispatcherOptions & {
  readonly transport: Transport;
  /** The first is the session's own protocol. `default` without any. */
  readonly offers?: readonly Offer[];
  /** By protocol. */
  readonly context?: Readonly<Record<string, Context>>;
  /** Does not dial until there is something to send. */
  readonly deferred?: boolean;
  /**
   * The host ended an attach that had been given context with `protocol-error`, as it may for an anchor that it does
   * not know. Set a context that it will take and return true to attach again, in place of stopping.
   */
  readonly recoverContext?: (fin: Fin) => boolean;
};

/** One attach. */
type Current = {
  readonly attach: Attach;
  readonly signal: AbortSignal;
  /** Context rode its first message on the strength of an earlier hello. */
  readonly presumed: boolean;
  /** There from the hello, and ended by the next. */
  greeted?: { readonly hello: Hello; readonly end: AbortController };
  /** Answers that wait for their state. */
  held: Answer[];
};

/** A client of one Statewire instance: its documents, its commands, and the attaches that carry them, until `signal`. */
export class Session {
  /** The first offer's. */
  readonly protocol: string;
  readonly dispatcher: Dispatcher;
  readonly #options: SessionOptions;
  readonly #offers: readonly Offer[];
  readonly #signal: AbortSignal;
  readonly #link: Link;
  readonly #contexts = new Contexts();
  readonly #listeners = new Listeners();
  #current: Current | undefined;
  #lastHello: Hello | undefined;
  #clientId: string | undefined;
  #documents = Documents.EMPTY;
  #idle = false;

  constructor(options: SessionOptions, signal: AbortSignal) {
    const { runtime, transport, offers = [DEFAULT_OFFER], context = {}, deferred = false } = options;
    if (!offers[0]) throw new Error("statewire: a session needs a protocol to offer");
    this.protocol = offers[0].name;
    this.#options = options;
    this.#offers = offers;
    this.#signal = signal;
    for (const [protocol, value] of Object.entries(context)) this.#contexts.set(protocol, value);
    this.#link = new Link(runtime, transport, deferred, {
      dial: (staleAuth, phase) => void this.#dial(staleAuth, phase),
      ping: () => this.#current?.greeted && this.#current.attach.ping?.(),
      changed: () => this.#notify(),
    });
    const owner = {
      changed: this.#outboxChanged,
      storageFailed: (error: unknown) => this.#storageFailed(error),
    };
    this.dispatcher = new Dispatcher(options, owner, signal);
    signal.addEventListener("abort", () => this.#link.close());
    if (deferred) void this.dispatcher.persist(() => {}).then(this.#outboxChanged);
    else this.reconnect();
  }

  get connection(): ConnectionState {
    return this.#link.state;
  }

  /** The versions and lanes of the current attach. Each hello is a new object, and there is none between attaches. */
  get hello(): Hello | undefined {
    return this.#current?.greeted?.hello;
  }

  /** Empty until the first hello, and kept while the connection is down. */
  get documents(): Documents {
    return this.#documents;
  }

  /** The value of the main document of the session's own protocol. */
  get state(): unknown {
    return this.#documents.main(this.protocol);
  }

  get isBusy(): boolean {
    return !this.#idle;
  }

  /** `listener` runs once after each packet and each change of connection, and soon after a change to the outbox. */
  readonly subscribe = this.#listeners.add;

  /**
   * Resolves with the command's result, or rejects with a `StatewireSendError`. It waits for an attach. On an
   * ephemeral lane it is sent once, and is `lost` if that attach ends first.
   */
  async invoke(
    protocol: string,
    method: string,
    params: readonly unknown[],
    options?: InvokeOptions,
  ): Promise<unknown> {
    if (this.#signal.aborted) throw new StatewireSendError({ fate: "aborted", cause: "unmount" });
    const isRefused = this.connection.status === "stopped" && !options?.hold;
    if (isRefused) throw new StatewireSendError({ fate: "aborted", cause: "stream-gone" });
    const isSpoken = this.#lastHello
      ? this.#lastHello.protocols.some(({ name }) => name === protocol)
      : this.#offers.some(({ name }) => protocol === name || protocol.startsWith(`${name}/`));
    if (!isSpoken) throw new Error(`statewire: protocol ${protocol} was not negotiated`);
    return this.dispatcher.invoke(protocol, method, params, options);
  }

  /** Replaces a protocol's context, on this attach and every later one. */
  setContext(protocol: string, value: Context): void {
    this.#contexts.set(protocol, value);
    this.#installContexts();
  }

  /** Asks the sender's `prepare` again, after a change that the session cannot see. */
  flush(): void {
    this.dispatcher.flush();
  }

  /** Dials now, whatever it was doing. */
  readonly reconnect = (): void => {
    if (!this.#signal.aborted) this.#link.connect();
  };

  wake(wake: Wake): void {
    if (!this.#signal.aborted) this.#link.wake(wake);
  }

  async #dial(staleAuth: boolean, signal: AbortSignal): Promise<void> {
    // The record has the client id. This also keeps a listener from being called inside the constructor.
    if (!(await this.dispatcher.persist(() => {})) || signal.aborted) return;
    const { transport } = this.#options;
    this.#contexts.reset();
    const last = this.#lastHello;
    // An older host takes `ctx` for a malformed frame, so a remote one gets it early only once it is known.
    const accepts = (protocol: string) =>
      transport.local ? this.#offers.some(({ name }) => name === protocol) : takesContext(last, protocol);
    const ctx = this.#contexts.take(accepts).map(({ entry }) => entry);
    const live =
      <Args extends unknown[]>(handle: (...args: Args) => void) =>
      (...args: Args) => {
        if (!signal.aborted) handle(...args);
      };
    const events: AttachEvents = {
      packet: live((text) => this.#receive(current, text)),
      alive: live(() => this.#link.heard()),
      fin: live((fin) => this.#finish(current, fin)),
      dropped: live((error) => this.#link.dropped(error)),
    };
    this.#clientId = this.dispatcher.ledger.outbox.clientId;
    const request = {
      clientId: this.#clientId,
      headers: offerHeaders(this.#offers),
      staleAuth,
      ...(ctx[0] && { ctx }),
    };
    const attach = transport.attach(request, events, signal);
    const current: Current = { attach, signal, presumed: !transport.local && ctx.length > 0, held: [] };
    this.#current = current;
    signal.addEventListener("abort", () => {
      this.#current = undefined;
      current.greeted?.end.abort();
    });
  }

  #receive(current: Current, text: string): void {
    this.#link.heard();
    let packet: Packet;
    let hello: Hello | undefined;
    try {
      packet = readPacket(text);
      hello = packet.syn && isHello(packet.syn) ? packet.syn : undefined;
      if (hello) checkHello(hello, this.#offers);
      else check(current.greeted || !(packet.syn || packet.ops || packet.cmd), "the first packet is not a hello");
      if (packet.ops) this.#documents = this.#documents.apply(packet.ops, hello !== undefined);
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      this.#link.stop("protocol-error", { message: error.message });
      this.dispatcher.abandon();
      return;
    }

    const { syn, ops, cmd = [], next, idle, fin } = packet;
    if (hello) this.#greet(current, hello);
    else if (syn) this.dispatcher.refuse(syn);
    if (next) current.held.push(...cmd);
    else for (const answer of ops || fin ? [...current.held.splice(0), ...cmd] : cmd) this.dispatcher.answer(answer);
    this.#idle = idle ?? this.#idle;
    if (hello || ops || cmd.length > 0 || idle !== undefined) this.#notify();
    if (current.signal.aborted) return;
    if (fin) this.#finish(current, fin);
    else if (hello) this.dispatcher.flush();
    else if (ops) this.dispatcher.reconsider();
  }

  #greet(current: Current, hello: Hello): void {
    if (current.greeted) {
      current.greeted.end.abort();
      this.#contexts.reset();
    }
    const end = new AbortController();
    const { signal } = end;
    current.greeted = { hello, end };
    current.held = [];
    this.#lastHello = hello;
    this.#idle = hello.idle ?? false;
    this.#link.established();
    this.dispatcher.attach(hello, {
      signal,
      send: (frame) => current.attach.send(frame),
      delay: (ms) => delay(this.#options.runtime, ms, signal).catch(() => {}),
      drop: (error) => !signal.aborted && this.#link.dropped(error),
    });
    this.#installContexts();
  }

  #installContexts(): void {
    const { hello } = this;
    if (!hello) return;
    const ctx = this.#contexts.take((protocol) => takesContext(hello, protocol)).map(({ entry }) => entry);
    if (ctx.length > 0) void this.#current?.attach.send(JSON.stringify({ ctx }));
    const hasLane = (protocol: string) => hello.protocols.some(({ name }) => name === `${protocol}/context`);
    for (const { entry, value } of this.#contexts.take(hasLane)) {
      // Context gets no answer on the newer wire either, and the next attach sets it again.
      this.invoke(`${entry.protocol}/context`, "set", [value]).catch(() => {});
    }
  }

  #finish(current: Current, fin: Fin): void {
    let { reason } = fin;
    if (reason === "protocol-error" && this.#contexts.anyInstalled) {
      const wasPresumptuous = current.presumed && !current.greeted;
      if (wasPresumptuous) this.#lastHello = undefined;
      if (wasPresumptuous || this.#options.recoverContext?.(fin)) reason = "reconnect";
    }
    this.#link.finished({ ...fin, reason }, reason === "idle" && this.dispatcher.hasWork);
    if (this.connection.status === "stopped") this.dispatcher.abandon();
  }

  #storageFailed(error: unknown): void {
    if (this.#signal.aborted) return;
    this.#link.stop("storage-error", { message: errorText(error) });
    // After the call whose own write failed has been told so.
    queueMicrotask(() => this.dispatcher.disown("stream-gone"));
  }

  readonly #outboxChanged = coalesced(() => {
    const isReplaced = this.#current && this.#clientId !== this.dispatcher.ledger.outbox.clientId;
    if (isReplaced || (this.connection.status === "standby" && this.dispatcher.hasWork)) this.reconnect();
    else this.#notify();
  });

  #notify(): void {
    if (!this.#signal.aborted) this.#listeners.notify();
  }
}

function takesContext(hello: Hello | undefined, protocol: string): boolean {
  return hello !== undefined && carriesContext(hello.version) && hello.protocols.some(({ name }) => name === protocol);
}
