import { type Backend, type Codec, type MaybePromise, sessionNamespace } from "./backend.ts";
import { formatSession, parseSession, type StoredSession } from "./format.ts";

export type ShelfOptions = {
  readonly backend: Backend;
  readonly namespace?: string;
  /** The signed-in account. */
  readonly principal: string;
  readonly codec?: Codec;
};

/** What this runtime's sessions on one shelf know of each other. */
type Neighbours = {
  readonly mounted: Set<{ readonly key: string }>;
  readonly listeners: Set<(key: string, writer: unknown) => void>;
  lastTurn?: Promise<unknown>;
};

const neighbourhoods = new WeakMap<Backend, Map<string, Neighbours>>();

export const bytesOf = (text: string): number => new TextEncoder().encode(text).length;

/** The sessions that one principal keeps under one namespace of a backend. Keys here are without that prefix. */
export class Shelf {
  readonly prefix: string;
  readonly #options: ShelfOptions;
  readonly #neighbours: Neighbours;

  constructor(options: ShelfOptions) {
    const { backend, namespace = "", principal } = options;
    this.#options = options;
    this.prefix = sessionNamespace(namespace, principal);
    const byPrefix = neighbourhoods.get(backend) ?? new Map<string, Neighbours>();
    this.#neighbours = byPrefix.get(this.prefix) ?? { mounted: new Set(), listeners: new Set() };
    neighbourhoods.set(backend, byPrefix.set(this.prefix, this.#neighbours));
  }

  /** Without a namespace, a listing would take the application's own keys for sessions. */
  requireListing(feature: string): void {
    if (!this.#options.backend.getAllKeys) throw new Error(`statewire: ${feature} needs a backend with getAllKeys`);
    if (!this.#options.namespace) throw new Error(`statewire: ${feature} needs a non-empty namespace`);
  }

  async keys(): Promise<string[]> {
    const keys = (await this.#options.backend.getAllKeys?.()) ?? [];
    return keys.filter((key) => key.startsWith(this.prefix)).map((key) => key.slice(this.prefix.length));
  }

  get(key: string): MaybePromise<string | null> {
    return this.#options.backend.getItem(this.prefix + key);
  }

  /** `null` removes it. */
  async set(key: string, text: string | null, writer?: unknown): Promise<void> {
    const { backend } = this.#options;
    await (text === null ? backend.removeItem(this.prefix + key) : backend.setItem(this.prefix + key, text));
    for (const listener of [...this.#neighbours.listeners]) listener(key, writer);
  }

  decode(key: string, text: string): MaybePromise<StoredSession | "corrupt"> {
    const parse = (plain: string) => parseSession(this.#options.principal, this.prefix + key, plain);
    return this.#options.codec?.decode(text).then(parse) ?? parse(text);
  }

  encode(session: StoredSession): MaybePromise<string> {
    const plain = formatSession(this.#options.principal, session);
    return this.#options.codec?.encode(plain) ?? plain;
  }

  /** Tells of every write, in this runtime and in others. */
  subscribe(listener: (key: string, writer?: unknown) => void): () => void {
    const own = (key: string, writer: unknown) => listener(key, writer);
    this.#neighbours.listeners.add(own);
    const unsubscribe = this.#options.backend.subscribe?.((key) => {
      if (key.startsWith(this.prefix)) listener(key.slice(this.prefix.length));
    });
    return () => {
      this.#neighbours.listeners.delete(own);
      unsubscribe?.();
    };
  }

  /** Keeps `whenUnused` off the key until `signal`. */
  mount(key: string, signal: AbortSignal): void {
    const mount = { key };
    this.#neighbours.mounted.add(mount);
    signal.addEventListener("abort", () => this.#neighbours.mounted.delete(mount), { once: true });
  }

  async whenUnused(key: string, action: () => Promise<void>): Promise<void> {
    const { backend } = this.#options;
    const unlessMounted = async () => {
      if (![...this.#neighbours.mounted].some((mount) => mount.key === key)) await action();
    };
    await (backend.withUnused ? backend.withUnused(this.prefix + key, unlessMounted) : unlessMounted());
  }

  /** Runs after this runtime's earlier work on the shelf, and at once if there is none. */
  inTurn<T>(work: () => MaybePromise<T>): MaybePromise<T> {
    const neighbours = this.#neighbours;
    const result = neighbours.lastTurn ? neighbours.lastTurn.then(work) : work();
    if (result instanceof Promise) {
      const end = () => {
        if (neighbours.lastTurn === turn) neighbours.lastTurn = undefined;
      };
      const turn: Promise<void> = result.then(end, end);
      neighbours.lastTurn = turn;
    }
    return result;
  }
}
