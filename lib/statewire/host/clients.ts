import { diff } from "../wire/diff.ts";
import { Lane } from "./lane.ts";
import type { ClientWatermarks, Settings } from "./options.ts";
import type { Ledger } from "./service.ts";

const PRUNE_INTERVAL_MS = 3_600_000;

/** What a host knows of one client id. */
export type Client = {
  readonly id: string;
  /** The identity that first used the id, as JSON. */
  readonly principal: unknown;
  readonly lanes: Map<string, Lane>;
  touched: number;
  /** Its attaches and running commands, which keep it in memory. */
  holds: number;
  attaches: number;
};

const watermarksOf = ({ id, touched, lanes, principal }: Client): ClientWatermarks => ({
  id,
  touched,
  lanes: Object.fromEntries(Array.from(lanes, ([protocol, lane]) => [protocol, lane.watermark])),
  principal,
});

/** The client records in memory, least recently used first, in front of the store or ledger. */
export class Clients {
  readonly #settings: Settings;
  readonly #records = new Map<string, Client>();
  readonly #loading = new Map<string, Promise<unknown>>();
  /** The records that the next save will write, while the one before is under way. */
  #batch: { readonly clients: Set<Client>; readonly saved: Promise<void> } | undefined;
  #writes: Promise<void> = Promise.resolve();
  #prunedAt = -Infinity;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  /** The record with these lanes loaded, held until `release`; `undefined` if the id belongs to another identity. */
  hold(id: string, auth: unknown, protocols: readonly string[], ledger?: Ledger): Promise<Client | undefined> {
    const load = () => this.#load(id, JSON.parse(JSON.stringify(auth) ?? "null"), protocols, ledger);
    const loaded = Promise.resolve(this.#loading.get(id)).then(load, load);
    this.#loading.set(id, loaded);
    return loaded.finally(() => {
      if (this.#loading.get(id) === loaded) this.#loading.delete(id);
    });
  }

  release(client: Client): void {
    client.holds--;
    client.touched = this.#settings.runtime.now();
    if (client.holds === 0) this.#evict();
  }

  /** Resolves once the record's present watermarks are stored. Calls made meanwhile share one write. */
  save(client: Client): Promise<void> {
    client.touched = this.#settings.runtime.now();
    if (!this.#batch) {
      const clients = new Set<Client>();
      const saved = this.#write(() => {
        this.#batch = undefined;
        return this.#settings.clients?.save(Array.from(clients, watermarksOf));
      });
      this.#batch = { clients, saved };
    }
    this.#batch.clients.add(client);
    return this.#batch.saved;
  }

  async close(): Promise<void> {
    if (this.#settings.clients) for (const client of this.#records.values()) void this.save(client);
    await this.#writes;
  }

  async #load(id: string, principal: unknown, protocols: readonly string[], ledger?: Ledger) {
    const { clients: store, runtime } = this.#settings;
    this.#prune();
    let client = this.#records.get(id);
    if (!client) {
      await this.#writes;
      const stored = await store?.load(id);
      const lanes = Object.entries(stored?.lanes ?? {}).map(
        ([name, seq]) => [name, new Lane(runtime, name, seq)] as const,
      );
      const bound = stored ? (stored.principal ?? null) : principal;
      client = { id, principal: bound, lanes: new Map(lanes), touched: 0, holds: 0, attaches: 0 };
    }
    if (diff(client.principal, principal).length > 0) return undefined;

    client.holds++;
    this.#records.delete(id);
    this.#records.set(id, client);
    try {
      for (const name of protocols) {
        if (!client.lanes.has(name))
          client.lanes.set(name, new Lane(runtime, name, (await ledger?.load(id, name)) ?? 0));
      }
    } catch (error) {
      this.release(client);
      throw error;
    }
    if (store && principal !== null) void this.save(client);
    this.#evict();
    return client;
  }

  #write(action: () => void | Promise<void>): Promise<void> {
    const written = this.#writes.then(action);
    this.#writes = written.catch(this.#settings.onError);
    return written;
  }

  #evict(): void {
    for (const client of this.#records.values()) {
      if (this.#records.size <= this.#settings.clientRecordLimit) return;
      if (client.holds === 0) this.#records.delete(client.id);
    }
  }

  #prune(): void {
    const { clients: store, runtime, clientIdleMs } = this.#settings;
    const now = runtime.now();
    if (now - this.#prunedAt < Math.min(PRUNE_INTERVAL_MS, clientIdleMs)) return;
    this.#prunedAt = now;
    for (const client of this.#records.values()) {
      if (client.holds === 0 && client.touched < now - clientIdleMs) this.#records.delete(client.id);
      // The stored time is that of its last command, and a client that only reads must not lose its watermarks.
      else if (store) void this.save(client);
    }
    if (store) void this.#write(() => store.prune(now - clientIdleMs));
  }
}
