import { parseThreadKey, type ThreadKey, type ThreadState } from "../model/thread.ts";
import { type Database, get, getAll, type Reading, type Writing } from "./database.ts";
import { connectionScope, startingWith } from "./ranges.ts";
import type { StoredThreadRow } from "./schema.ts";
import { queueTitle, titleOf } from "./search/queue.ts";

export const THREAD_STORES = ["threads", "unindexed"] as const;

export async function putThread(tx: Writing, row: StoredThreadRow): Promise<void> {
  const old = await get(tx, "threads", row.key);
  await tx.objectStore("threads").put(
    {
      row,
      listed: row.fresh || row.deleted ? undefined : [Number(row.archived), -row.updatedAt],
      active: row.activity || row.due || row.needs?.length ? 1 : undefined,
      hosted: row.hostId === undefined ? undefined : [parseThreadKey(row.key).connectionId, row.hostId],
    },
    row.key,
  );
  if (titleOf(old?.row) !== titleOf(row)) await queueTitle(tx, row);
}

/** A row for each thread, and its state as the host last confirmed it. */
export class Threads {
  readonly #database: Database;
  readonly #onText: () => void;

  constructor(database: Database, onText: () => void) {
    this.#database = database;
    this.#onText = onText;
  }

  get(key: ThreadKey): Promise<StoredThreadRow | undefined> {
    return this.#database.read(["threads"], async (tx) => (await get(tx, "threads", key))?.row);
  }

  async put(...rows: readonly StoredThreadRow[]): Promise<void> {
    await this.#database.write(THREAD_STORES, (tx) => Promise.all(rows.map((row) => putThread(tx, row))));
    this.#onText();
  }

  /** The newest rows that are neither fresh nor deleted. */
  page({ archived, limit }: { archived: boolean; limit: number }): Promise<StoredThreadRow[]> {
    // To IndexedDB a count of 0 means all.
    if (limit <= 0) return Promise.resolve([]);
    return this.#rows((tx) => indexed(tx, "listed", startingWith(Number(archived)), limit));
  }

  /** The rows that have an activity or needs, or are due. */
  active(): Promise<StoredThreadRow[]> {
    return this.#rows((tx) => indexed(tx, "active"));
  }

  ofConnection(id: string): Promise<StoredThreadRow[]> {
    return this.#rows((tx) => getAll(tx, "threads", connectionScope(id).threads));
  }

  async byHostId(connectionId: string, hostId: string): Promise<StoredThreadRow | undefined> {
    const [row] = await this.#rows((tx) => indexed(tx, "hosted", IDBKeyRange.only([connectionId, hostId]), 1));
    return row;
  }

  state(key: ThreadKey): Promise<ThreadState | undefined> {
    return this.#database.read(["states"], (tx) => get(tx, "states", key));
  }

  async putState(key: ThreadKey, state: ThreadState): Promise<void> {
    await this.#database.writeRelaxed(["states"], (tx) => tx.objectStore("states").put(state, key));
  }

  async #rows(read: (tx: Reading) => Promise<{ row: StoredThreadRow }[]>): Promise<StoredThreadRow[]> {
    return (await this.#database.read(["threads"], read)).map(({ row }) => row);
  }
}

function indexed(tx: Reading, index: "listed" | "active" | "hosted", range?: IDBKeyRange, count?: number) {
  return getAll(tx, "threads", range, { index: tx.objectStore("threads").index(index), count });
}
