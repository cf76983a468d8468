import type { Runtime } from "../io/runtime.ts";
import type { ThreadKey } from "../model/thread.ts";
import type { SessionRecord, SessionStorage } from "../outbox/record.ts";
import type { Locks, Owner } from "../outbox/stores/sharing.ts";
import { type Acceptance, applyAcceptance } from "./acceptance.ts";
import { ATTACHMENT_STORES, freeAttachments } from "./attachments.ts";
import { type Database, get, getAll, type Writing } from "./database.ts";
import { startingWith } from "./ranges.ts";
import { changedRows, recordOf, sessionRowOf } from "./session-rows.ts";
import { THREAD_STORES } from "./threads.ts";

const ENTRY_STORES = ["sessions", "accepted", ...ATTACHMENT_STORES] as const;

export type SessionContext = {
  readonly database: Database;
  readonly runtime: Runtime;
  readonly locks: Locks;
  readonly owner: Owner;
  /** Hears of each write, as an event named for the thread whose `detail` is the writer. */
  readonly writes: EventTarget;
};

/** One thread's outbox on disk. A write costs the entries that it changed, however many wait. */
export class ThreadSession implements SessionStorage {
  readonly ready: Promise<void>;
  readonly owner: Owner;
  readonly #key: ThreadKey;
  readonly #context: SessionContext;
  /** What is on disk. It has no revision while the session has no row of its own there. */
  #stored: { record: SessionRecord | null; revision?: string } = { record: null };
  #saving?: { record: SessionRecord; done: Promise<void> };

  constructor(key: ThreadKey, context: SessionContext) {
    this.#key = key;
    this.#context = context;
    this.owner = context.owner;
    this.ready = this.read().then(() => {});
  }

  load(): SessionRecord | null {
    return this.#saving?.record ?? this.#stored.record;
  }

  async read(): Promise<SessionRecord | null> {
    const known = this.#stored;
    this.#stored = await this.#context.database.read(["sessions", "entries"], async (tx) => {
      const session = await get(tx, "sessions", this.#key);
      if (session && session.revision === known.revision) return known;
      const rows = await getAll(tx, "entries", startingWith(this.#key));
      if (session) return { record: recordOf(session, rows), revision: session.revision };
      // The thread was removed, or its session's row set aside. A lane's numbers must not begin again under one id.
      if (known.record) return { record: recordOf(sessionRowOf(known.record, ""), rows) };
      return { record: rows.length ? recordOf({ clientId: this.#context.runtime.uuid(), lanes: {} }, rows) : null };
    });
    return this.#stored.record;
  }

  save(record: SessionRecord, riders: readonly unknown[] = []): void {
    const done = this.#write(record, riders as readonly Acceptance[]).finally(() => {
      this.#saving = undefined;
    });
    this.#saving = { record, done };
  }

  flush(): Promise<void> | undefined {
    return this.#saving?.done;
  }

  async lock<T>(work: () => T | Promise<T>): Promise<T> {
    return await this.#context.locks.request(`sidewire-outbox:${this.#key}`, {}, work);
  }

  async notifyLock<T>(work: () => Promise<T>): Promise<T> {
    return await this.#context.locks.request(`sidewire-notify:${this.#key}`, {}, work);
  }

  subscribe(listener: () => void): () => void {
    const hear = (event: Event) => (event as CustomEvent).detail === this || listener();
    this.#context.writes.addEventListener(this.#key, hear);
    return () => this.#context.writes.removeEventListener(this.#key, hear);
  }

  async #write(record: SessionRecord, acceptances: readonly Acceptance[]): Promise<void> {
    const { database, runtime, writes } = this.#context;
    const key = this.#key;
    const revision = runtime.uuid();
    const { old, fresh } = changedRows(key, this.#stored.record, record);
    const kept = new Set(fresh.map(({ entry }) => entry.id));
    const carried = new Set(fresh.flatMap(({ attachments }) => attachments));
    const released = old.flatMap(({ attachments }) => attachments).filter((id) => !carried.has(id));

    const accept = async (tx: Writing) => {
      for (const acceptance of acceptances) await applyAcceptance(tx, key, acceptance, fresh, runtime.now());
    };

    // A search reads the threads, so a write that does not need them does not wait for them.
    const stores = acceptances.some(({ thread }) => thread) ? [...ENTRY_STORES, ...THREAD_STORES] : ENTRY_STORES;
    await database.write(stores, async (tx) => {
      const entries = tx.objectStore("entries");
      await Promise.all([
        tx.objectStore("sessions").put(sessionRowOf(record, revision), key),
        ...old.map(({ entry }) => kept.has(entry.id) || entries.delete([key, entry.id])),
        ...fresh.map((row) => entries.put(row, [key, row.entry.id])),
        accept(tx),
      ]);
      await freeAttachments(tx, released);
    });
    this.#stored = { record, revision };
    writes.dispatchEvent(new CustomEvent(key, { detail: this }));
  }
}
