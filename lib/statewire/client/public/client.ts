import { createTapRoot } from "@assistant-ui/tap";
import type * as entry from "../../../outbox/entry.ts";
import { Listeners } from "../../../outbox/listeners.ts";
import type * as record from "../../../outbox/record.ts";
import type * as headers from "../../transports/headers.ts";
import type * as connection from "../connection.ts";
import type * as dispatcher from "../dispatcher.ts";
import type { Replica } from "./replica.ts";
import type * as types from "./types.ts";
import type { Statewire } from "./types.ts";
import { useReplica } from "./use-statewire.ts";

/** A client for use without React. Its getters always give the present value. */
export class StatewireClient<TState, TCommands extends Statewire.Commands = Statewire.Commands> {
  readonly #root;
  readonly #listeners = new Listeners();
  #replica: Replica<TState, TCommands>;
  #unsubscribe: (() => void) | undefined;

  constructor(options: types.Options<TState, TCommands>) {
    this.#root = createTapRoot(function useClient() {
      return useReplica(options);
    });
    this.#replica = this.#root.getValue();
    // A transport or storage resource may swap the session under it.
    this.#root.subscribe(() => {
      if (this.#replica === this.#root.getValue()) return;
      this.#replica = this.#root.getValue();
      this.#listen();
      this.#listeners.notify();
    });
  }

  get state(): TState {
    return this.#replica.read().state;
  }

  get documents(): types.Helpers<TState>["documents"] {
    return this.#replica.read().documents;
  }

  get connection(): types.Connection {
    return this.#replica.read().connection;
  }

  get commands(): Statewire.CommandsProxy<TCommands> {
    return this.#replica.fixed.commands;
  }

  get isBusy(): boolean {
    return this.#replica.read().isBusy;
  }

  get outbox(): types.Outbox {
    return this.#replica.read().outbox;
  }

  setContext(protocol: string, value: Statewire.Context): void {
    this.#replica.fixed.setContext(protocol, value);
  }

  invoke(protocol: string, method: string, params: readonly unknown[], options?: dispatcher.InvokeOptions) {
    return this.#replica.fixed.invoke(protocol, method, params, options);
  }

  subscribe(listener: () => void): () => void {
    const remove = this.#listeners.add(listener);
    this.#listen();
    return () => {
      remove();
      this.#listen();
    };
  }

  /** Ends the session. What its storage holds is sent by the next client. */
  dispose(): void {
    this.#root.unmount();
  }

  /** Without a listener, no state is folded until it is read. */
  #listen(): void {
    this.#unsubscribe?.();
    this.#unsubscribe = this.#listeners.size > 0 ? this.#replica.subscribe(() => this.#listeners.notify()) : undefined;
  }
}

export declare namespace StatewireClient {
  type Options<TState, TCommands extends Statewire.Commands = Statewire.Commands> = types.Options<TState, TCommands>;
  type Helpers<TState, TCommands extends Statewire.Commands = Statewire.Commands> = types.Helpers<TState, TCommands>;
  type Optimistic<TState, TCommands extends Statewire.Commands> = types.Optimistic<TState, TCommands>;
  type OptimisticContext = types.OptimisticContext;
  type Materialize<TState> = (draft: TState) => void;
  type HttpOptions = types.HttpOptions;
  type WebsocketOptions = types.WebsocketOptions;
  type HeadersOption = headers.HeadersOption;
  type InvokeOptions = dispatcher.InvokeOptions;

  type Connection = types.Connection;
  type ConnectionState = connection.ConnectionState;
  type ConnectionError = NonNullable<Connection["error"]>;
  type ConnectionStatus = Connection["status"];

  type Outbox = types.Outbox;
  type OutboxEntry = types.OutboxEntry;
  type OutboxState = entry.OutboxState;
  type OutboxPatch = types.OutboxPatch;
  type OutboxInsert = types.OutboxInsert;
  type CanOvertake = entry.CanOvertake;
  type FlushReason = types.FlushReason;
  type OnFlush = types.OnFlush;
  type SendFailure = record.SendFailure;

  type SessionStorage = record.SessionStorage;
  type SessionRecord = record.SessionRecord;
  type SessionLane = record.SessionLane;
  type SessionCommand = record.SessionCommand;
  type OutboxCommand = record.OutboxCommand;
  type StoredSettled = record.StoredSettled;
  type EvictEvent = record.EvictEvent;
}
