/**
 * The seam between the worker and a kind of connection. A backend translates its protocol into the one thread
 * model and sends what is in a thread's outbox. The worker decides what is open, and owns the cache and the
 * outboxes, so a backend holds nothing that has to outlive it.
 */
import type { Async, ConnectionQueries, ThreadActions } from "./action.ts";
import type { Connection, ConnectionInput, LinkState, ModelChoice, SetupField } from "./connection.ts";
import type { Capability, ListedThread, MessageWindow, ThreadState, Transcript, WindowRequest } from "./thread.ts";
import type { Watchable } from "./watchable.ts";

export type Driver<Outbox> = {
  readonly setup: readonly SetupField[];
  /** Its threads live and run in the worker, so they are not cached, and stay open while they run. */
  readonly local?: boolean;
  /** Assumed of a thread until its host has been heard. A rename, archive or delete not named here stays local. */
  readonly capabilities: readonly Capability[];
  /** Tests input whose address is already a clean http(s) URL. Fails with a `ProblemError` naming the cause. */
  probe(input: ConnectionInput & { readonly token: string }, signal: AbortSignal): Promise<Probe>;
  /** Opens nothing yet. Everything it opens later ends with `signal`. */
  connect(connection: Connection, signal: AbortSignal): Backend<Outbox>;
};

export type Probe = {
  /** The base URL that answered. */
  readonly address: string;
  readonly models?: readonly ModelChoice[];
};

export type Backend<Outbox> = {
  /** Follows the host's thread list until `signal`. */
  list(signal: AbortSignal): ThreadList;
  /** Attaches to a thread and drains its outbox until `signal`. One link for a thread at a time. */
  open(thread: ThreadToOpen<Outbox>, signal: AbortSignal): ThreadLink;
  readonly queries: Partial<Async<ConnectionQueries>>;
  /** Makes a new thread that holds these messages, on a backend that can. Durable once it resolves. */
  restore?(id: string, transcript: Transcript): Promise<void>;
};

export type Link = {
  readonly link: Watchable<LinkState>;
  /** Dials now, in place of waiting out a backoff or staying stopped. */
  reconnect(): void;
};

export type ThreadList = Link & {
  /**
   * Absent until the host has answered. A host may leave threads out, and one that is itself a single thread
   * says `single` and lists only that.
   */
  readonly threads: Watchable<{ readonly rows: readonly ListedThread[]; readonly single?: boolean } | undefined>;
};

export type ThreadToOpen<Outbox> = {
  /** The host's id for it. While its `thread/create` entry waits, this is only a local one. */
  readonly id: string;
  /** Its commands are `Intent`s on `INTENT_LANE`, and its `localMeta` is `IntentMeta`. */
  readonly outbox: Outbox;
  /** Stores the id that the host gave the thread. Awaited before the entry that made it settles. */
  adopt(id: string): Promise<void>;
  /** The bytes behind an `attachment:` URL. */
  attachment(id: string): Promise<Blob>;
};

export type ThreadLink = Link & {
  /** Absent until the host has answered, and kept while the link is down. */
  readonly state: Watchable<ThreadState | undefined>;
  /** Keeps a window filled until `signal`. */
  window(request: WindowRequest, signal: AbortSignal): WindowLink;
  readonly actions: Partial<Async<ThreadActions>>;
};

export type WindowLink = {
  /** Absent until the host has answered. After a move it keeps its value until the new one is there. */
  readonly content: Watchable<MessageWindow | undefined>;
  move(request: WindowRequest): void;
};
