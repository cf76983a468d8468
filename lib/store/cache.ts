import type { Runtime } from "../io/runtime.ts";
import { EMPTY_WINDOW, type MessageWindow, type ThreadKey, type WindowRequest } from "../model/thread.ts";
import { readWindow, timeOf, writeRows } from "./cache-rows.ts";
import { type Database, get, getAll, type Writing } from "./database.ts";
import { type Scope, startingWith, threadScope } from "./ranges.ts";
import { INDEX_STORES, unindex } from "./search/indexer.ts";

const ROW_STORES = ["cachedThreads", "cachedMessages", "cacheSize"] as const;
export const CACHE_STORES = [...ROW_STORES, ...INDEX_STORES] as const;

async function addBytes(tx: Writing, gain: number): Promise<number> {
  const bytes = ((await get(tx, "cacheSize", "bytes")) ?? 0) + gain;
  await tx.objectStore("cacheSize").put(bytes, "bytes");
  return bytes;
}

/** Drops cached messages, but not what the search index has of them. */
export async function dropCached(tx: Writing, { threads, rows }: Scope): Promise<void> {
  const cached = await getAll(tx, "cachedThreads", threads);
  await addBytes(tx, -cached.reduce((sum, { bytes }) => sum + bytes, 0));
  await Promise.all([tx.objectStore("cachedThreads").delete(threads), tx.objectStore("cachedMessages").delete(rows)]);
}

async function clearThread(tx: Writing, key: ThreadKey): Promise<void> {
  const cached = await get(tx, "cachedThreads", key);
  if (!cached) return;
  await dropCached(tx, threadScope(key));
  // Every namespace but the title's, which is the empty one.
  await unindex(tx, IDBKeyRange.bound(startingWith(key, "").upper, startingWith(key).upper));
}

/** What was seen of remote threads. It yields to each snapshot, and is the only thing that is ever evicted. */
export class Cache {
  readonly #database: Database;
  readonly #runtime: Runtime;
  readonly #maxBytes: number;
  readonly #onText: () => void;

  constructor(database: Database, runtime: Runtime, maxBytes: number, onText: () => void) {
    this.#database = database;
    this.#runtime = runtime;
    this.#maxBytes = maxBytes;
    this.#onText = onText;
  }

  /** As much of the window as is known, with `more` set at a gap. Absent if its anchor was never seen. */
  read(thread: ThreadKey, request: WindowRequest): Promise<MessageWindow | undefined> {
    return this.#database.read(["cachedThreads", "cachedMessages"], async (tx) => {
      const anchor = request.at ?? new Map((await get(tx, "cachedThreads", thread))?.heads).get(request.ns);
      if (anchor === undefined) return undefined;
      return anchor === null ? EMPTY_WINDOW : readWindow(tx, { thread, ns: request.ns }, anchor, request);
    });
  }

  /** Stores the host's answer to `request`. Only the rows that differ are written. */
  async write(thread: ThreadKey, { ns, at }: WindowRequest, window: MessageWindow): Promise<void> {
    const place = { thread, ns };
    const head = at === undefined ? (window.messages.at(-1)?.id ?? null) : undefined;
    const total = await this.#database.writeRelaxed([...ROW_STORES, "threads", "unindexed"], async (tx) => {
      const now = this.#runtime.now();
      const [cached, listed] = await Promise.all([get(tx, "cachedThreads", thread), get(tx, "threads", thread)]);
      const threadAt = listed?.row.updatedAt ?? now;
      const gain = await writeRows(tx, place, window, await timeOf(tx, place, window, threadAt));
      const heads = new Map(cached?.heads);
      if (head !== undefined) heads.set(ns, head);
      const before = cached?.bytes ?? 0;
      const usage = listed?.row.imported ? { bytes: 0 } : { bytes: before + gain, usedAt: now };
      await tx.objectStore("cachedThreads").put({ ...usage, heads: [...heads] }, thread);
      return addBytes(tx, usage.bytes - before);
    });
    if (total > this.#maxBytes) await this.#evict();
    this.#onText();
  }

  /** Forgets a thread's messages, as when its host has cleared it. */
  async clear(thread: ThreadKey): Promise<void> {
    await this.#database.writeRelaxed(CACHE_STORES, (tx) => clearThread(tx, thread));
    this.#onText();
  }

  /** Drops whole threads, the longest unseen first. */
  #evict(): Promise<void> {
    return this.#database.writeRelaxed(CACHE_STORES, async (tx) => {
      while ((await addBytes(tx, 0)) > this.#maxBytes) {
        const oldest = await tx.objectStore("cachedThreads").index("usedAt").openKeyCursor();
        if (oldest) await clearThread(tx, oldest.primaryKey);
        else await tx.objectStore("cacheSize").delete("bytes");
      }
    });
  }
}
