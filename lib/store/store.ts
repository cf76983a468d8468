import type { AgentStore } from "../agent/store.ts";
import type { Runtime } from "../io/runtime.ts";
import { LIMITS } from "../model/limits.ts";
import { type Problem, ProblemError } from "../model/problem.ts";
import type { ThreadKey } from "../model/thread.ts";
import { claimOwner, type Locks, lockOwner } from "../outbox/stores/sharing.ts";
import { Cache } from "./cache.ts";
import { Connections } from "./connections.ts";
import { Database, get } from "./database.ts";
import { Drafts } from "./drafts.ts";
import { localThreads } from "./local-threads.ts";
import { Outboxes } from "./outboxes.ts";
import { threadScope } from "./ranges.ts";
import { REMOVAL_STORES, removeThreads } from "./removal.ts";
import { Search } from "./search/search.ts";
import { Settings } from "./settings.ts";
import { Threads } from "./threads.ts";

export type StoreOptions = {
  readonly indexedDB: IDBFactory;
  readonly locks: Locks;
  readonly runtime: Runtime;
  /** Closes the database, and frees the lock that says this worker lives. */
  readonly signal: AbortSignal;
  /** Hears of trouble that fails no call: a corrupt record that was set aside, or a failure to index. */
  readonly onProblem: (problem: Problem) => void;
  readonly cacheBytes?: number;
};

/** A call that fails has changed nothing. `storage-full` and `storage-newer` are `ProblemError`s. */
export type Store = {
  readonly connections: Connections;
  readonly settings: Settings;
  readonly threads: Threads;
  readonly drafts: Drafts;
  readonly outboxes: Outboxes;
  readonly cache: Cache;
  readonly search: Search;
  /** The bytes of an attachment that a draft or an entry refers to. */
  attachment(id: string): Promise<Blob>;
  /** For our own thread host on this connection. Its thread `id` is stored under the key `<connection>/<id>`. */
  localThreads(connectionId: string): AgentStore;
  /** Removes their rows, drafts, outboxes, attachments, cached or local messages, and their words from the index. */
  removeThreads(...keys: readonly ThreadKey[]): Promise<void>;
};

/** The extension's database. Only the worker opens it. */
export async function openStore(options: StoreOptions): Promise<Store> {
  const { indexedDB, locks, runtime, signal, onProblem, cacheBytes = LIMITS.cacheBytes } = options;
  const database = new Database(indexedDB, onProblem);
  signal.addEventListener("abort", () => database.close());
  const owner = lockOwner(locks, runtime.uuid());
  await Promise.all([claimOwner(locks, owner, signal), database.open()]);

  const search = new Search(database, runtime, onProblem, signal);
  // The last worker may have died with work left.
  search.schedule();
  return {
    connections: new Connections(database, search.schedule),
    settings: new Settings(database),
    threads: new Threads(database, search.schedule),
    drafts: new Drafts(database),
    outboxes: new Outboxes({ database, runtime, locks, owner, writes: new EventTarget() }, search.schedule),
    cache: new Cache(database, runtime, cacheBytes, search.schedule),
    search,
    async attachment(id) {
      const blob = await database.read(["attachments"], (tx) => get(tx, "attachments", id));
      if (!blob) throw new ProblemError("storage-corrupt", "attachments");
      return blob;
    },
    localThreads: (connectionId) => localThreads(database, runtime, connectionId, search.schedule),
    async removeThreads(...keys) {
      await database.write(REMOVAL_STORES, async (tx) => {
        for (const key of keys) await removeThreads(tx, threadScope(key));
      });
      search.schedule();
    },
  };
}
