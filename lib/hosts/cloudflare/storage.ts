import type { ClientStore, ClientWatermarks } from "../../statewire/host/options.ts";
import type { KeyValueStorage } from "./platform.ts";

export const SNAPSHOT_KEY = "statewire:snapshot";
const CLIENT_PREFIX = "statewire:client:";
const SNAPSHOT_DELAY_MS = 1000;

export function clientStoreOf(storage: KeyValueStorage): ClientStore {
  return {
    load: async (id) => ((await storage.get(CLIENT_PREFIX + id)) as ClientWatermarks | undefined) ?? null,
    async save(records) {
      await Promise.all(records.map((record) => storage.put(CLIENT_PREFIX + record.id, record)));
    },
    async prune(before) {
      for (const [key, record] of await storage.list({ prefix: CLIENT_PREFIX })) {
        if ((record as ClientWatermarks).touched < before) await storage.delete(key);
      }
    },
  };
}

/** What a resource returns to choose what is saved of it. Without these, its state is. */
export type DurableTransport = { snapshot(): unknown; subscribe(listener: () => void): () => void };

/** Saves a snapshot a second after the first change since the last. */
export class SnapshotWriter {
  readonly #write: () => void;
  readonly #unsubscribe: () => void;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(storage: KeyValueStorage, source: DurableTransport, onError: (error: unknown) => void) {
    const write = async () => storage.put(SNAPSHOT_KEY, source.snapshot());
    this.#write = () => void write().catch(onError);
    this.#unsubscribe = source.subscribe(() => {
      this.#timer ??= setTimeout(() => this.flush(), SNAPSHOT_DELAY_MS);
    });
  }

  flush(): void {
    if (this.#timer === undefined) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#write();
  }

  close(): void {
    this.#unsubscribe();
    this.flush();
  }
}
