import { type IDBPDatabase, openDB } from "idb";
import { type Backend, sessionNamespace } from "./backend.ts";
import type { Environment, KeyValueOptions } from "./key-value.ts";
import { SharedSession, webLocks, withUnused } from "./shared.ts";

export type IndexedDbOptions = Omit<KeyValueOptions, "backend"> & { readonly database?: string };

const STORE = "sessions";
const backends = new Map<string, Backend>();

/** The backend that `IndexedDbSession` writes through: one for each database. */
export function indexedDbBackend(database: string): Backend {
  const backend = backends.get(database) ?? createBackend(database);
  backends.set(database, backend);
  return backend;
}

function createBackend(name: string): Backend {
  const channelName = `statewire-storage:${name}`;
  const runtimeId = crypto.randomUUID();
  let connection: Promise<IDBPDatabase> | undefined;

  const forget = () => {
    connection = undefined;
  };

  const connect = () => {
    connection ??= openDB(name, 1, {
      upgrade: (database) => database.createObjectStore(STORE),
      blocking(_current, _blocked, event) {
        (event.target as IDBDatabase).close();
        forget();
      },
      terminated: forget,
    }).catch((error) => {
      forget();
      throw error;
    });
    return connection;
  };

  const write = async (key: string, value?: string) => {
    const tx = (await connect()).transaction(STORE, "readwrite", { durability: "strict" });
    await Promise.all([value === undefined ? tx.store.delete(key) : tx.store.put(value, key), tx.done]);
    // A channel that stayed open would keep the page out of the back-forward cache, and a process alive.
    const channel = new BroadcastChannel(channelName);
    channel.postMessage({ key, runtimeId });
    channel.close();
  };

  return {
    getItem: async (key) => (await (await connect()).get(STORE, key)) ?? null,
    setItem: write,
    removeItem: (key) => write(key),
    getAllKeys: async () => (await (await connect()).getAllKeys(STORE)) as string[],
    withUnused,
    subscribe(listener) {
      const channel = new BroadcastChannel(channelName);
      channel.onmessage = ({ data }) => data.runtimeId === runtimeId || listener(data.key);
      return () => channel.close();
    },
  };
}

export function indexedDbSession(options: IndexedDbOptions, environment: Environment): SharedSession {
  const { database = "statewire", namespace = "statewire-session:", principal, key } = options;
  if (!globalThis.indexedDB) throw new Error("statewire: IndexedDbSession needs indexedDB");
  return new SharedSession({ ...options, namespace, backend: indexedDbBackend(database) }, environment, {
    locks: webLocks("IndexedDbSession"),
    lockName: `statewire-session-lock:${database}:${sessionNamespace(namespace, principal)}${key}`,
  });
}
