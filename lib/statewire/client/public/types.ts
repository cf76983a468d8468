// biome-ignore-all lint/suspicious/noExplicitAny: the public signatures default their state to `any`.
import type { ResourceElement } from "@assistant-ui/tap";
import type * as entry from "../../../outbox/entry.ts";
import type * as record from "../../../outbox/record.ts";
import type * as host from "../../host/resources/commands.ts";
import type { FilterDecider } from "../../host/service.ts";
import type { HeadersOption } from "../../transports/headers.ts";
import type { MountedDocument } from "../../wire/documents.ts";
import type { Path } from "../../wire/json.ts";
import type { Offer } from "../../wire/negotiation.ts";
import type { Op as WireOp } from "../../wire/ops.ts";
import type { ConnectionState } from "../connection.ts";
import type { Context as SessionContext } from "../contexts.ts";
import type { InvokeOptions } from "../dispatcher.ts";
import type { Documents } from "../documents.ts";
import type { Overtaking } from "../sender.ts";

/** What every transport element resolves to, whether it reaches a host or is one. */
export interface Statewire<TState = any, TCommands extends Statewire.Commands = Statewire.Commands> {
  state: TState;
  commands: Statewire.CommandsProxy<TCommands>;
  connection?: Connection;
  source?: Statewire.StateSource;
  isBusy?: boolean;
  setContext?: (protocol: string, value: Statewire.Context) => void;
  /** On a host: the read filter for each document that enters an attach's view. */
  filter?: FilterDecider;
  /** On a transport with a session. */
  outbox?: Omit<Outbox, "entries"> & { list(): readonly OutboxEntry[]; clientId(): string };
}

export declare namespace Statewire {
  type Context = SessionContext;
  type Commands = host.Commands;
  type CommandsProxy<TCommands extends Commands> = host.CommandsProxy<TCommands>;
  type Command<TCommands extends Commands = Commands> = {
    [Method in keyof TCommands & string]: { method: Method; params: Parameters<TCommands[Method]> };
  }[keyof TCommands & string];
  type CommandUpdate<TCommands extends Commands = Commands> = Omit<record.CommandUpdate, "method" | "params"> &
    Command<TCommands>;
  type StateSource = {
    snapshot(): unknown;
    takeChanged(): Path[];
    setOnChange(listener: (() => void) | null): void;
  };
  type Op = WireOp;
  /** How a published state differs from the one before. */
  type Changes = { isChangedAt(path: Path): boolean; getChangedKeys(path: Path): string[] };
}

export declare namespace StatewireDocuments {
  /** The documents that an attach has mounted. */
  type Source = Documents;
  type Document = MountedDocument;
}

/** `error` is there once it has stopped. */
export type Connection = ConnectionState & { readonly reconnect: () => void; readonly error?: Error };

export type OutboxEntry = Omit<entry.OutboxEntry, "stamp">;
export type OutboxPatch = Omit<entry.OutboxPatch, "command"> & { readonly command?: { params: readonly unknown[] } };
export type OutboxInsert = entry.OutboxInsert & {
  /** The settled update that this queues again. The same write consumes it, so a redelivery inserts nothing. */
  readonly from?: string;
};

/** The unsettled commands of every sharer. A verb shows at once, and throws if its entry is gone or in flight. */
export type Outbox = {
  readonly entries: readonly OutboxEntry[];
  hold(id: string): void;
  /** Settles with the command's outcome. */
  release(id: string): Promise<unknown>;
  remove(id: string): void;
  /** `fn` may run more than once, and last of all under the storage's lock. */
  update(id: string, fn: (entry: OutboxEntry) => OutboxPatch): void;
  /** Adds a command that nothing awaits, and returns its id. */
  insert(entry: OutboxInsert): string;
};

export type FlushReason = "enqueue" | "reconnect" | "reload" | "release";
export type OnFlush = (flush: { commands: readonly OutboxEntry[]; reason: FlushReason }) => void;

export type OptimisticContext = {
  /** When it was enqueued. */
  readonly ts: number;
  /** Absent while it waits in the outbox. */
  readonly seq?: number;
  readonly clientId?: string;
  readonly state: entry.OutboxState;
  readonly localMeta: unknown;
};

export type Optimistic<TState, TCommands extends Statewire.Commands> = (
  draft: TState,
  command: Statewire.Command<TCommands>,
  ctx: OptimisticContext,
) => void;

export type Options<TState, TCommands extends Statewire.Commands = Statewire.Commands> = {
  transport: ResourceElement<Statewire<TState, TCommands>>;
  storage?: { session?: ResourceElement<record.SessionStorage> };
  /** The protocols to offer, unless the transport names its own. `state` and `commands` belong to the first. */
  offers?: readonly Offer[];
  /** The first context of each protocol. */
  context?: Readonly<Record<string, Statewire.Context>>;
  /** Stands in until the first snapshot. */
  initialState?: TState;
  /** Folds a command whose effect has not arrived into the draft. It runs again for every new state. */
  optimistic?: Optimistic<NonNullable<TState>, TCommands>;
  /** Runs on the draft after the optimistic folds. */
  materialize?: (draft: NonNullable<TState>) => void;
  /** A new value runs `materialize` again. */
  materializeKey?: unknown;
  onStateChange?: (state: NonNullable<TState>, ctx: { changes: Statewire.Changes }) => void;
  /** With a session storage, a `settled` update is delivered again until the promise returned for it resolves. */
  onCommandChange?: (update: Statewire.CommandUpdate<TCommands>, ctx: { state: NonNullable<TState> }) => unknown;
  onConnectionChange?: (connection: Connection) => void;
  canOvertake?: Overtaking;
};

export type Helpers<TState, TCommands extends Statewire.Commands = Statewire.Commands> = {
  /** With the optimistic folds and `materialize`. */
  readonly state: TState;
  /** The state as the host has it, read without subscribing. */
  readonly getState: () => TState;
  /** Every mounted document, on a remote transport. */
  readonly documents: Documents | undefined;
  readonly connection: Connection;
  readonly commands: Statewire.CommandsProxy<TCommands>;
  readonly isBusy: boolean;
  readonly setContext: (protocol: string, value: Statewire.Context) => void;
  readonly outbox: Outbox;
  readonly invoke: (
    protocol: string,
    method: string,
    params: readonly unknown[],
    options?: InvokeOptions,
  ) => Promise<unknown>;
};

export type RemoteOptions = {
  sessionStore?: record.SessionStorage;
  /** The host has no such instance yet: the first attach waits for a command or `reconnect`. */
  isNew?: boolean;
  offers?: readonly Offer[];
  /** Runs in the sharer that is about to stamp, once for each reason. The outbox's verbs apply before it does. */
  onFlush?: OnFlush;
  canOvertake?: Overtaking;
  onChange?: (connection: Connection) => void;
  /** The host has gone from busy to idle. */
  onDone?: () => void;
};

export type HttpOptions = RemoteOptions & { url: string; headers?: HeadersOption; fetch?: typeof globalThis.fetch };

export type WebsocketOptions = RemoteOptions & {
  url: string;
  headers?: HeadersOption;
  protocols?: string | string[];
  query?: Record<string, string> | (() => Record<string, string> | Promise<Record<string, string>>);
  /** Used in place of the global `WebSocket`. */
  webSocket?: new (
    url: string,
    protocols?: string | string[],
  ) => WebSocket;
};
