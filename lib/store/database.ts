import { type IDBPDatabase, type IDBPTransaction, type StoreKey, type StoreNames, type StoreValue, wrap } from "idb";
import { type Problem, ProblemError } from "../model/problem.ts";
import { createSchema, DATABASE, FORMAT, type Schema, SEALED_STORES } from "./schema.ts";
import { isSound } from "./soundness.ts";

export type Name = StoreNames<Schema>;
export type Reading = IDBPTransaction<Schema, Name[], "readonly" | "readwrite">;
export type Writing = IDBPTransaction<Schema, Name[], "readwrite">;

class CorruptRecord extends Error {
  readonly store: Name;
  readonly key: IDBValidKey;

  constructor(store: Name, key: IDBValidKey) {
    super(`corrupt record in ${store}`);
    this.store = store;
    this.key = key;
  }
}

/** Reads one record. A corrupt one ends the transaction, which `Database` runs again without it. */
export async function get<Store extends Name>(
  tx: Reading,
  store: Store,
  key: StoreKey<Schema, Store>,
): Promise<StoreValue<Schema, Store> | undefined> {
  const value = await tx.objectStore(store).get(key);
  if (value !== undefined && !isSound(store, value, key)) throw new CorruptRecord(store, key);
  return value;
}

type Source<Store extends Name> = {
  getAll(range?: IDBKeyRange, count?: number): Promise<StoreValue<Schema, Store>[]>;
  getAllKeys(range?: IDBKeyRange, count?: number): Promise<IDBValidKey[]>;
};

/** As `get`, for a range of a store or of one of its indexes. */
export async function getAll<Store extends Name>(
  tx: Reading,
  store: Store,
  range?: IDBKeyRange,
  { index, count }: { index?: Source<Store>; count?: number } = {},
): Promise<StoreValue<Schema, Store>[]> {
  const source: Source<Store> = index ?? tx.objectStore(store);
  const values = await source.getAll(range, count);
  const corrupt = values.findIndex((value) => !isSound(store, value));
  if (corrupt < 0) return values;
  const keys = await source.getAllKeys(range, count);
  throw new CorruptRecord(store, keys[corrupt] as IDBValidKey);
}

/**
 * Runs transactions, all or nothing. The work passed in may run twice, so it changes nothing outside its
 * transaction, and awaits nothing but that transaction's requests.
 */
export class Database {
  readonly #factory: IDBFactory;
  readonly #report: (problem: Problem) => void;
  #connection?: Promise<IDBPDatabase<Schema>>;
  #closed = false;

  constructor(factory: IDBFactory, report: (problem: Problem) => void) {
    this.#factory = factory;
    this.#report = report;
  }

  /** Every transaction opens it if need be. This only finds out early that it cannot be opened. */
  async open(): Promise<void> {
    await this.#connect();
  }

  read<T>(stores: readonly Name[], work: (tx: Reading) => Promise<T>): Promise<T> {
    return this.#run((database) => database.transaction([...stores], "readonly"), work);
  }

  /** For what the user would miss: on the disk once it resolves. */
  write<T>(stores: readonly Name[], work: (tx: Writing) => Promise<T>): Promise<T> {
    return this.#write(stores, "strict", work);
  }

  /** For what can be fetched or computed again: a power cut may undo it. */
  writeRelaxed<T>(stores: readonly Name[], work: (tx: Writing) => Promise<T>): Promise<T> {
    return this.#write(stores, "relaxed", work);
  }

  close(): void {
    this.#closed = true;
    this.#connection?.then(
      (database) => database.close(),
      () => {},
    );
  }

  /**
   * Every write takes one store that they all share, so the browser runs them one at a time. If Chromium dies with
   * two under way, its recovery finds both holding the database's lock, calls that corruption, and deletes it all.
   */
  #write<T>(stores: readonly Name[], durability: IDBTransactionDurability, work: (tx: Writing) => Promise<T>) {
    return this.#run((database) => database.transaction([...stores, "setAside"], "readwrite", { durability }), work);
  }

  async #run<Tx extends Reading, T>(begin: (database: IDBPDatabase<Schema>) => Tx, work: (tx: Tx) => Promise<T>) {
    for (;;) {
      try {
        return await finish(begin(await this.#connect()), work);
      } catch (error) {
        if (!(error instanceof CorruptRecord)) throw named(error);
        await this.#setAside(error);
      }
    }
  }

  async #setAside({ store, key }: CorruptRecord): Promise<void> {
    // A hole in the sealed index would hide texts for good, so all of it goes, and the indexer seals it again.
    const spoiled = SEALED_STORES.some((name) => name === store) ? SEALED_STORES : [];
    const moved = await this.write([store, ...spoiled], async (tx) => {
      const range = IDBKeyRange.only(key);
      const value = await tx.objectStore(store).get(range);
      if (value === undefined || isSound(store, value, key)) return false;
      await Promise.all([tx.objectStore("setAside").add({ store, key, value }), tx.objectStore(store).delete(range)]);
      await Promise.all(spoiled.map((name) => tx.objectStore(name).clear()));
      return true;
    });
    if (moved) this.#report({ code: "storage-corrupt", detail: store });
  }

  #connect(): Promise<IDBPDatabase<Schema>> {
    if (this.#closed) throw new Error("The store is closed");
    this.#connection ??= this.#open().catch((error) => {
      this.#connection = undefined;
      throw named(error);
    });
    return this.#connection;
  }

  async #open(): Promise<IDBPDatabase<Schema>> {
    const request = this.#factory.open(DATABASE, FORMAT);
    request.onupgradeneeded = () => createSchema(wrap(request.result) as IDBPDatabase<Schema>);
    const database = (await wrap(request)) as IDBPDatabase<Schema>;
    // A newer build wants the database, or the browser took it away. The next transaction learns which.
    database.onversionchange = database.onclose = () => {
      database.close();
      this.#connection = undefined;
    };
    return database;
  }
}

async function finish<Tx extends Reading, T>(tx: Tx, work: (tx: Tx) => Promise<T>): Promise<T> {
  const working = work(tx);
  try {
    const [result] = await Promise.all([working, tx.done]);
    return result;
  } catch (error) {
    try {
      tx.abort();
    } catch {
      // It had already ended, and IndexedDB offers no way to ask.
    }
    // The requests of a failed transaction say only that it aborted.
    throw tx.error && tx.error.name !== "AbortError" ? tx.error : error;
  }
}

function named(error: unknown): unknown {
  const name = error instanceof Error ? error.name : undefined;
  if (name === "QuotaExceededError") return new ProblemError("storage-full");
  return name === "VersionError" ? new ProblemError("storage-newer") : error;
}
