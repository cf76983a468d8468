/** As much of IndexedDB as the store uses, on the world's clock, with a chance of a fault at every boundary. */
import { clone, compare, KeyRange, keyAt } from "./keys.ts";

/** Marks the failures that were injected, which the product may report. */
export const INJECTED = "injected";

class Emitter {
  #listeners = {};

  addEventListener(type, listener) {
    this.#listeners[type] = listener;
  }

  removeEventListener() {}

  emit(type) {
    this.#listeners[type]?.();
  }
}

class Request extends Emitter {}

class Cursor {
  constructor({ key, primaryKey = key }) {
    Object.assign(this, { key, primaryKey });
  }
}

/** What a store and an index have in common. Each supplies `rowsIn`. */
class Source {
  constructor(transaction, name, index) {
    this.transaction = transaction;
    this.name = name;
    this.indexed = index;
  }

  get(query) {
    return this.#read(query, ([row]) => clone(row?.value));
  }

  getKey(query) {
    return this.#read(query, ([row]) => row?.primaryKey ?? row?.key);
  }

  getAll(query, count) {
    return this.#read(query, (rows) => rows.slice(0, count).map(({ value }) => clone(value)));
  }

  getAllKeys(query, count) {
    return this.#read(query, (rows) => rows.slice(0, count).map((row) => row.primaryKey ?? row.key));
  }

  openKeyCursor(query, direction) {
    return this.#read(query, (rows) => (rows[0] ? new Cursor(rows.at(direction === "prev" ? -1 : 0)) : null));
  }

  #read(query, result) {
    const range = KeyRange.of(query);
    return this.transaction.request(() => result(this.rowsIn(range)));
  }
}

class Index extends Source {
  rowsIn(range) {
    const { path, multiEntry } = this.indexed;
    const rows = [];
    for (const { key: primaryKey, value } of this.transaction.rows(this.name)) {
      const found = keyAt(value, path);
      if (found === undefined) continue;
      for (const key of multiEntry ? found : [found]) if (range.includes(key)) rows.push({ key, primaryKey, value });
    }
    return rows.sort((a, b) => compare(a.key, b.key));
  }
}

class ObjectStore extends Source {
  rowsIn(range) {
    return this.transaction.rows(this.name).filter(({ key }) => range.includes(key));
  }

  index(name) {
    return new Index(this.transaction, this.name, this.transaction.table(this.name).indexes[name]);
  }

  put(given, givenKey) {
    const { transaction, name } = this;
    const value = clone(given);
    return transaction.request(() => {
      const table = transaction.table(name);
      const key = (table.keyPath ? value[table.keyPath] : givenKey) ?? ++table.lastNumber;
      if (table.keyPath) value[table.keyPath] = key;
      const rows = transaction.rows(name);
      for (const { path, unique } of Object.values(table.indexes)) {
        const clashes = (row) =>
          compare(keyAt(row.value, path), keyAt(value, path)) === 0 && compare(row.key, key) !== 0;
        if (unique && rows.some(clashes)) throw new DOMException(name, "ConstraintError");
      }
      const before = rows.findLastIndex((row) => compare(row.key, key) < 0) + 1;
      const replaced = rows[before] && compare(rows[before].key, key) === 0 ? 1 : 0;
      transaction.change(name, rows.toSpliced(before, replaced, { key, value }));
      transaction.grows = true;
      return key;
    });
  }

  add(value) {
    return this.put(value);
  }

  delete(query) {
    const { transaction, name } = this;
    const range = KeyRange.of(query);
    const kept = () => transaction.rows(name).filter(({ key }) => !range.includes(key));
    return transaction.request(() => transaction.change(name, kept()));
  }
}

class Transaction extends Emitter {
  error = null;
  grows = false;
  #disk;
  #process;
  #requests = [];
  #changed = new Map();
  #state = "waiting";

  constructor(disk, process, names, mode) {
    super();
    this.#disk = disk;
    this.#process = process;
    this.names = names;
    this.writes = mode === "readwrite";
  }

  objectStore(name) {
    if (!this.names.includes(name)) throw new DOMException(name, "NotFoundError");
    return new ObjectStore(this, name);
  }

  table(name) {
    return this.#disk.tables.get(name);
  }

  rows(name) {
    return this.#changed.get(name) ?? this.table(name).rows;
  }

  change(name, rows) {
    if (!this.writes) throw new DOMException(name, "ReadOnlyError");
    this.#changed.set(name, rows);
  }

  request(run) {
    if (this.#state === "over") throw new DOMException("it has ended", "TransactionInactiveError");
    const request = new Request();
    this.#requests.push({ request, run });
    return request;
  }

  abort() {
    if (this.#state === "over") throw new DOMException("it has ended", "InvalidStateError");
    this.#fail(null);
  }

  start() {
    if (this.#state !== "waiting") return;
    this.#state = "running";
    const { world, runtime } = this.#process;
    runtime.after(world.between(0, 1), () => (world.strikes("storage fails") ? this.#break() : this.#serve()));
  }

  #serve() {
    const { world, runtime } = this.#process;
    if (this.#state === "over") return;
    if (this.#requests.length === 0) {
      this.#state = "over";
      if (this.#changed.size === 0) return this.#complete();
      return runtime.after(world.spread(world.chance(0.05) ? 300 : 8), () => this.#commit());
    }
    while (this.#requests.length > 0) {
      const [{ request, run }] = this.#requests;
      try {
        request.result = run();
      } catch (error) {
        return this.#fail(error);
      }
      this.#requests.shift();
      request.emit("success");
    }
    runtime.after(0, () => this.#serve());
  }

  #commit() {
    const { world } = this.#process;
    if (world.strikes("death before a commit")) return this.#process.kill();
    if (world.strikes("storage fails")) return this.#break();
    if (this.#disk.isFull && this.grows) {
      world.fire("storage is full");
      return this.#fail(new DOMException(INJECTED, "QuotaExceededError"));
    }
    for (const [name, rows] of this.#changed) this.table(name).rows = rows;
    this.#disk.onCommit(this.#changed);
    if (world.strikes("death after a commit")) return this.#process.kill();
    this.#complete();
  }

  #complete() {
    this.#disk.end(this);
    this.emit("complete");
  }

  #break() {
    this.#fail(new DOMException(INJECTED, "UnknownError"));
  }

  #fail(error) {
    this.#state = "over";
    this.error = error;
    this.#process.runtime.after(0, () => {
      this.#disk.end(this);
      for (const { request } of this.#requests.splice(0)) {
        request.error = new DOMException(error?.message, "AbortError");
        request.emit("error");
      }
      this.emit("abort");
    });
  }
}

class Database {
  #disk;
  #process;

  constructor(disk, process) {
    this.#disk = disk;
    this.#process = process;
  }

  createObjectStore(name, { keyPath } = {}) {
    const indexes = {};
    this.#disk.tables.set(name, { keyPath, indexes, lastNumber: 0, rows: [] });
    return { createIndex: (index, path, options) => Object.assign(indexes, { [index]: { path, ...options } }) };
  }

  transaction(names, mode) {
    return this.#disk.begin(new Transaction(this.#disk, this.#process, names, mode), this.#process);
  }

  close() {}
}

/** A profile's database. `tables` holds only what has been committed. */
export class Disk {
  tables = new Map();
  isFull = false;
  onCommit = (_changed) => {};
  /** Oldest first. */
  #open = [];

  values(name) {
    return this.tables.get(name)?.rows.map(({ value }) => value) ?? [];
  }

  /** The `indexedDB` of one process. */
  factory(process) {
    process.onDeath(() => this.#keep(({ owner }) => owner !== process));
    const open = () => {
      const request = Object.assign(new Request(), { result: new Database(this, process) });
      process.runtime.after(1, () => {
        if (this.tables.size === 0) request.onupgradeneeded();
        request.emit("success");
      });
      return request;
    };
    return { open };
  }

  begin(transaction, owner) {
    if (owner.alive) this.#open.push({ transaction, owner });
    this.#startReady();
    return transaction;
  }

  end(ended) {
    this.#keep(({ transaction }) => transaction !== ended);
  }

  #keep(test) {
    this.#open = this.#open.filter(test);
    this.#startReady();
  }

  /** A transaction waits for each earlier one that shares a store with it, unless both only read. */
  #startReady() {
    this.#open.forEach(({ transaction: own }, place) => {
      const blocks = ({ transaction: other }, index) =>
        index < place && (own.writes || other.writes) && other.names.some((name) => own.names.includes(name));
      if (!this.#open.some(blocks)) own.start();
    });
  }
}

/** The classes that the store and `idb` look for. */
export const IDB_GLOBALS = {
  IDBRequest: Request,
  IDBCursor: Cursor,
  IDBIndex: Index,
  IDBObjectStore: ObjectStore,
  IDBTransaction: Transaction,
  IDBDatabase: Database,
  IDBKeyRange: KeyRange,
};
