import type { Command, OutboxCommand, SessionCommand, SessionRecord } from "./record.ts";

export type OutboxState = "queued" | "held" | "sending";

/** An unsettled command. */
export type OutboxEntry = {
  readonly id: string;
  readonly protocol: string;
  readonly command: Command;
  /** When it was enqueued. */
  readonly ts: number;
  readonly state: OutboxState;
  /** Stored with the entry, and never sent. */
  readonly localMeta: unknown;
  /** False when it lives in page memory only. */
  readonly durable: boolean;
  /** While it is `sending`: its number, and the command that was frozen for the wire. */
  readonly stamp?: { readonly seq: number; readonly wire: Command };
};

export type StampedEntry = OutboxEntry & Required<Pick<OutboxEntry, "stamp">>;

export type OutboxPatch = {
  readonly held?: boolean;
  readonly localMeta?: unknown;
  readonly command?: Pick<Command, "params" | "meta">;
};

export type OutboxInsert = {
  readonly protocol: string;
  readonly command: Command;
  readonly held?: boolean;
  readonly localMeta?: unknown;
  /** The waiting entry to follow. With neither this nor `before`, it goes last. */
  readonly after?: string;
  readonly before?: string;
};

/** Whether `entry` may be stamped although `ahead`, which is before it, is still unsettled. */
export type CanOvertake = (entry: OutboxEntry, ahead: OutboxEntry) => boolean;

/** A verb named an entry that is gone, or that can no longer be changed. */
export class OutboxError extends Error {
  override readonly name = "OutboxError";
  readonly code: "no-entry" | "in-flight";

  constructor(code: OutboxError["code"], id: string) {
    super(code === "no-entry" ? `outbox: no entry ${id}` : `outbox: ${id} is in flight`);
    this.code = code;
  }
}

export function commandOf({ method, params, meta }: Command): Command {
  return meta === undefined ? { method, params } : { method, params, meta };
}

const entries = new WeakMap<OutboxCommand | SessionCommand, OutboxEntry>();

/** The same object for as long as `stored` is unchanged. */
export function entryOf(protocol: string, stored: SessionCommand, durable: boolean): StampedEntry;
export function entryOf(protocol: string, stored: OutboxCommand | SessionCommand, durable: boolean): OutboxEntry;
export function entryOf(protocol: string, stored: OutboxCommand | SessionCommand, durable: boolean): OutboxEntry {
  let entry = entries.get(stored);
  if (entry) return entry;
  const { id, ts, localMeta } = stored;
  const command = commandOf(stored);
  if ("seq" in stored) {
    const stamp = { seq: stored.seq, wire: stored.wire ?? command };
    entry = { id, protocol, command, ts, state: "sending", localMeta, durable, stamp };
  } else {
    entry = { id, protocol, command, ts, state: stored.held ? "held" : "queued", localMeta, durable };
  }
  entries.set(stored, entry);
  return entry;
}

/** Lane by lane: the stamped entries by number, then those that wait. */
export function entriesOf(record: SessionRecord, durable = true): OutboxEntry[] {
  const all: OutboxEntry[] = [];
  for (const [protocol, { commands, outbox = [] }] of Object.entries(record.lanes)) {
    for (const stored of [...commands, ...outbox]) all.push(entryOf(protocol, stored, durable));
  }
  return all;
}
