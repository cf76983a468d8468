import type { Runtime } from "../../../io/runtime.ts";
import { isolated, Listeners } from "../../../outbox/listeners.ts";
import { Outbox } from "../../../outbox/outbox.ts";
import type { CommandUpdate, SessionStorage } from "../../../outbox/record.ts";
import { DEFAULT_OFFER } from "../../wire/negotiation.ts";
import { type ConnectionState, initialState } from "../connection.ts";
import type { Context } from "../contexts.ts";
import { Documents } from "../documents.ts";
import { deliverInbox } from "../inbox.ts";
import { Session } from "../session.ts";
import type { Transport } from "../transport.ts";
import { type Page, watchWakes } from "../wake.ts";
import { Flushes } from "./flushes.ts";
import { OutboxVerbs } from "./outbox-verbs.ts";
import type { OnCommand, Source } from "./source.ts";
import type { Connection, RemoteOptions } from "./types.ts";

/** A transport's options together with those of the client that mounts it. */
export type RemoteSettings = RemoteOptions & {
  readonly context?: Readonly<Record<string, Context>>;
  readonly onCommand?: OnCommand;
  readonly onConnectionChange?: (connection: Connection) => void;
};

export type Environment = { readonly runtime: Runtime; readonly page?: Page; readonly ticks: boolean };

type Running = { readonly session: Session; readonly verbs: OutboxVerbs; readonly end: AbortController };

/** The session behind a remote transport element. Making one does no I/O: the session starts when first needed. */
export class Remote implements Source {
  readonly #transport: Transport;
  readonly #environment: Environment;
  readonly #settings: () => RemoteSettings;
  readonly #storage: SessionStorage | undefined;
  readonly #contexts: Record<string, Context>;
  readonly #listeners = new Listeners();
  #running: Running | undefined;
  #mounts = 0;
  #connection: { readonly state: ConnectionState; readonly shown: Connection };
  #told: ConnectionState | undefined;
  #wasBusy = false;

  constructor(transport: Transport, environment: Environment, settings: () => RemoteSettings, first = settings()) {
    this.#transport = transport;
    this.#environment = environment;
    this.#settings = settings;
    this.#storage = first.sessionStore;
    this.#contexts = { ...first.context };
    this.#connection = this.#show(initialState(first.isNew));
  }

  get protocol(): string {
    return (this.#settings().offers?.[0] ?? DEFAULT_OFFER).name;
  }

  get state(): unknown {
    return this.#running?.session.state;
  }

  get documents(): Documents {
    return this.#running?.session.documents ?? Documents.EMPTY;
  }

  get isBusy(): boolean {
    return this.#running?.session.isBusy ?? true;
  }

  get pending(): Source["pending"] {
    return this.#running?.session.dispatcher.pending ?? [];
  }

  get connection(): Connection {
    const state = this.#running?.session.connection ?? this.#connection.state;
    if (state !== this.#connection.state) this.#connection = this.#show(state);
    return this.#connection.shown;
  }

  readonly outbox: NonNullable<Source["outbox"]> = {
    list: () => this.#running?.verbs.list() ?? [],
    clientId: () => this.#started.session.dispatcher.ledger.outbox.clientId,
    hold: (id) => this.#started.verbs.hold(id),
    release: (id) => this.#started.verbs.release(id),
    remove: (id) => this.#started.verbs.remove(id),
    update: (id, fn) => this.#started.verbs.update(id, fn),
    insert: (entry) => this.#started.verbs.insert(entry),
  };

  readonly invoke: Source["invoke"] = (...call) => this.#started.session.invoke(...call);

  readonly setContext = (protocol: string, value: Context): void => {
    this.#started.session.setContext(protocol, value);
    this.#contexts[protocol] = value;
  };

  readonly subscribe = this.#listeners.add;

  /** The session ends a microtask after the last unmount, so it lives through strict mode's trial one. */
  mount(): () => void {
    this.#mounts++;
    if (this.#running?.end.signal.aborted) this.#running = undefined;
    const { end } = this.#started;
    queueMicrotask(() => this.#changed());
    return () => {
      this.#mounts--;
      queueMicrotask(() => this.#mounts === 0 && end.abort());
    };
  }

  get #started(): Running {
    this.#running ??= this.#start();
    return this.#running;
  }

  #start(): Running {
    const { runtime, page, ticks } = this.#environment;
    const settings = this.#settings;
    const { offers, isNew, onCommand, onFlush } = settings();
    const end = new AbortController();
    const { signal } = end;
    const flushes = onFlush && new Flushes(runtime.now());
    const inbox = this.#storage !== undefined && onCommand !== undefined;
    const report = (update: CommandUpdate) => {
      flushes?.observe(update);
      return settings().onCommand?.(update);
    };
    const session = new Session(
      {
        transport: this.#transport,
        runtime,
        offers,
        context: this.#contexts,
        deferred: isNew,
        outbox: this.#storage && new Outbox(this.#storage, runtime),
        inbox,
        onCommand: (onCommand || flushes) && report,
        beforeStamping:
          flushes && ((...write) => flushes.offer(...write, verbs, (flush) => settings().onFlush?.(flush))),
        get canOvertake() {
          return settings().canOvertake;
        },
      },
      signal,
    );
    const verbs = new OutboxVerbs(session.dispatcher, runtime);
    session.subscribe(() => this.#changed());
    const stopWaiting = session.subscribe(() => {
      if (!session.hello) return;
      stopWaiting();
      if (inbox) deliverInbox(session.dispatcher, report, signal);
    });
    if (page) watchWakes({ page, runtime, ticks }, (wake) => session.wake(wake), signal);
    return { session, verbs, end };
  }

  #changed(): void {
    const { onChange, onConnectionChange, onDone } = this.#settings();
    const { connection, isBusy } = this;
    const { state } = this.#connection;
    const isDone = this.#wasBusy && !isBusy;
    const isNews = state !== this.#told;
    this.#told = state;
    if (connection.status === "connected") this.#wasBusy = isBusy;
    this.#listeners.notify();
    if (isNews) for (const observer of [onChange, onConnectionChange]) isolated(() => observer?.(connection));
    if (isDone) onDone?.();
  }

  #show(state: ConnectionState) {
    const error = state.status === "stopped" && new Error(state.message ?? `statewire: stopped (${state.reason})`);
    return { state, shown: { ...state, reconnect: this.#reconnect, ...(error && { error }) } };
  }

  readonly #reconnect = () => this.#started.session.reconnect();
}
