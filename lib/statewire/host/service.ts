import type { ProtocolRange } from "../wire/negotiation.ts";
import type { Fin } from "../wire/packet.ts";
import type { DocumentInit, HostDocument } from "./document.ts";
import type { Filter } from "./filter.ts";

export type Context = Readonly<Record<string, unknown>>;

export type HostedProtocol = ProtocolRange & {
  /** Its lane belongs to the attach, and keeps no watermark beyond it. */
  readonly ephemeral?: boolean;
  /** The lanes that come with it at a version, each named `<name>/<child>`. */
  readonly subprotocols?: (version: string) => readonly { readonly name: string; readonly ephemeral?: boolean }[];
};

export type Caller = {
  readonly clientId: string;
  /** What `authorize` returned. */
  readonly auth: unknown;
  readonly isConnected: boolean;
};

/** One socket or stream, as a service sees it. Changes made in one turn leave in one packet. */
export type Attach = {
  readonly caller: Caller;
  /** Aborted when the attach ends, after which its methods do nothing. */
  readonly signal: AbortSignal;
  /** The version of a protocol or subprotocol; `undefined` if this attach does not speak it. */
  version(protocol: string): string | undefined;
  /** `{}` until the client sets one. */
  context(protocol: string): Context;
  /** Shows a document, which other attaches and hosts may share. Including it again does nothing. */
  include<T>(document: HostDocument<T>): void;
  exclude<T>(document: HostDocument<T>): void;
  /** Makes a document for this attach alone, and shows it. */
  mount<T>(init: DocumentInit<T>): HostDocument<T>;
  unmount(protocol: string, key?: readonly string[]): void;
  document(protocol: string, key?: readonly string[]): HostDocument | undefined;
  /** Ends it with fin `reconnect`; the code defaults to `reauthorize`. */
  reconnect(code?: string, options?: { readonly retry?: number }): void;
  finish(fin: Fin): void;
};

export type CommandContext = {
  readonly caller: Caller;
  readonly attach: Attach;
  readonly seq: number;
  /** The protocol's context as it was on admission. */
  readonly context: Context;
  /** The protocol's version on the attach that sent the command. */
  readonly version: string;
  /** Aborted when the host is disposed and, on an ephemeral lane, when the attach ends. */
  readonly signal: AbortSignal;
  /** Tells the client that the effect is in the documents, so it can drop its optimistic copy. */
  readonly applied: () => void;
  /** With a `Ledger`: the handler has stored `seq` as the lane's watermark, in one transaction with its effect. */
  readonly committed: () => void;
};

/** Its result is the payload. A thrown `StatewireReject` answers `rejected`, and anything else `failed`. */
export type Handler = (ctx: CommandContext, ...params: never[]) => unknown;

/**
 * For a service that stores each watermark together with its command's effect, so that a crash keeps both or
 * neither. Handlers then start at once, in order, and `dur` and answers wait until the watermark is stored.
 */
export type Ledger = {
  load(clientId: string, protocol: string): number | Promise<number>;
  /**
   * Stores the watermark of commands that ended without calling `committed`, such as rejected ones, once all before
   * them have ended or committed. It must never lower a stored watermark.
   */
  save(clientId: string, protocol: string, seq: number): void | Promise<void>;
};

export type FilterDecider = (protocol: string, key: readonly string[] | null, attach: Attach) => Filter | null;

/** What a `HostEngine` serves. Nothing here is called before the attach is authorized. */
export type Service = {
  /** A statement that names no protocol goes to the first. */
  readonly protocols: readonly HostedProtocol[];
  /** Sent in the hello, to name the instance. */
  readonly id?: string;
  readonly ledger?: Ledger;
  /** Includes the attach's documents. The first frame's context is already installed. The hello waits for it. */
  attach(attach: Attach): void | Promise<void>;
  /** Called once for every `attach`, which may still be pending. */
  detach?(attach: Attach): void;
  /** A lane's handlers, by method. */
  commands(protocol: string): Readonly<Record<string, Handler>> | undefined;
  /** A throw makes the whole frame malformed. */
  validateContext?(protocol: string, value: Context, attach: Attach): void;
  /** For the first frame it runs after `attach`, and the hello waits for it and for that frame's subprotocol commands. */
  contextChanged?(protocol: string, value: Context, attach: Attach): void | Promise<void>;
  readonly filter?: FilterDecider;
};
