/**
 * What a session keeps on disk. A record is immutable plain data, and a write shares every lane, list and entry
 * that it did not change, so a store finds what to write by comparing identities.
 */

export type Command = {
  readonly method: string;
  readonly params: readonly unknown[];
  /** Encodes the params that JSON cannot hold. */
  readonly meta?: unknown;
};

/** An entry that no sender has stamped. */
export type OutboxCommand = Command & {
  readonly id: string;
  readonly ts: number;
  /** Its place in the lane, which it keeps through a stamp. `SessionLane.outbox` rises by it. */
  readonly rank: number;
  readonly held?: true;
  readonly localMeta?: unknown;
  /** Its hold was lifted since it was last stamped. */
  readonly released?: true;
  /** The sharers that await its outcome. */
  readonly by?: readonly string[];
};

/** A stamped entry. It may have reached the host, so nothing about it changes until it is settled. */
export type SessionCommand = Omit<OutboxCommand, "held" | "released"> & {
  readonly seq: number;
  /** The sharer that sends it. */
  readonly owner?: string;
  /** What is sent for it, where that is not the entry's own command. */
  readonly wire?: Command;
};

export type SendFailure =
  | { fate: "rejected"; cause: "server"; code?: string; message?: string; payload?: unknown }
  | { fate: "failed"; cause: "server"; message?: string }
  | { fate: "crashed"; cause: "server" }
  | { fate: "expired"; cause: "server" }
  | { fate: "aborted"; cause: "unmount" | "stream-gone" | "session-lost" | "removed" | "quota"; predecessorLost?: true }
  | { fate: "lost"; cause: "unmount" | "stream-gone" | "session-lost" };

export type StoredOutcome = {
  /** The result, encoded as a list of one param. */
  readonly result?: { readonly value: readonly unknown[]; readonly meta?: unknown };
  readonly failure?: SendFailure;
};

/** A settled command that the application has not acknowledged yet. */
export type StoredSettled = Command &
  StoredOutcome & {
    readonly id: string;
    readonly ts: number;
    readonly seq?: number;
    readonly localMeta?: unknown;
    /** A store dropped its params and result to make room. */
    readonly compacted?: true;
  };

export type SessionLane = {
  readonly nextSeq: number;
  /** Stamped entries, rising by `seq`. */
  readonly commands: readonly SessionCommand[];
  readonly outbox?: readonly OutboxCommand[];
  /** What became of entries that one sharer settled and another, `by`, awaits. */
  readonly outcomes?: readonly (StoredOutcome & { readonly id: string; readonly by: string })[];
  readonly inbox?: readonly StoredSettled[];
};

export type SessionRecord = {
  readonly clientId: string;
  readonly lanes: Readonly<Record<string, SessionLane>>;
};

/** One step in the life of a command. */
export type CommandUpdate = {
  readonly protocol?: string;
  readonly id?: string;
  readonly method: string;
  readonly params: readonly unknown[];
  readonly ts?: number;
  readonly seq?: number;
  readonly status: "queued" | "posted" | "applied" | "settled";
  readonly result?: unknown;
  readonly failure?: SendFailure;
  readonly localMeta?: unknown;
  readonly compacted?: true;
};

export type EvictEvent = {
  readonly key: string;
  readonly reason: "expired" | "overflow" | "quota" | "inbox" | "corrupt";
  readonly dropped: readonly CommandUpdate[];
};

/**
 * Where a session's record lives. Its user makes one `save`, awaits `flush`, and only then makes the next. If either
 * fails, the stored record and `load` stay as they were. An error named `QuotaExceededError` means no room.
 */
export type SessionStorage = {
  /** `load` is not called before it resolves. */
  readonly ready?: Promise<void>;
  load(): SessionRecord | null;
  /** `riders` are what the write's enqueues gave as `rider`, to be applied in the same transaction. */
  save(record: SessionRecord, riders?: readonly unknown[]): void;
  /** Resolves once the last save is durable. */
  flush?(): void | Promise<void>;
  /** False for page memory. */
  readonly durable?: boolean;
  /** Marks the storage as shared, and then needs `subscribe` and `owner`. Every write runs inside it. */
  lock?<T>(fn: () => T | Promise<T>): Promise<T>;
  /** Reads the stored record afresh. Awaited under `lock`. */
  read?(): Promise<SessionRecord | null>;
  /** Tells of other sharers' writes. */
  subscribe?(listener: () => void): () => void;
  readonly owner?: { readonly id: string; whenGone(id: string, signal: AbortSignal): Promise<void> };
  /** Held while a settled update is delivered. */
  notifyLock?<T>(fn: () => Promise<T>): Promise<T>;
  onEvict?(event: Omit<EvictEvent, "key">): void;
};
