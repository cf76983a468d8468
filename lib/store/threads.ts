import type { ThreadKey, ThreadState } from "../model/thread.ts";
import { type Database, get, getAll, type Reading, type Writing } from "./database.ts";
import { connectionScope } from "./ranges.ts";
import type { StoredThreadRow } from "./schema.ts";
import { queueTitle } from "./search/queue.ts";
import { isActive, listedTitleOf } from "./thread-row.ts";

export const THREAD_STORES = ["threads", "unindexed"] as const;

export async function putThread(tx: Writing, row: StoredThreadRow): Promise<void> {
  const old = await get(tx, "threads", row.key);
  await tx.objectStore("threads").put({ row, active: isActive(row) ? 1 : undefined }, row.key);
  if (listedTitleOf(old?.row) !== listedTitleOf(row)) await queueTitle(tx, row);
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

  active(): Promise<StoredThreadRow[]> {
    return this.#rows((tx) => getAll(tx, "threads", undefined, { index: tx.objectStore("threads").index("active") }));
  }

  ofConnection(id: string): Promise<StoredThreadRow[]> {
    return this.#rows((tx) => getAll(tx, "threads", connectionScope(id).threads));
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
