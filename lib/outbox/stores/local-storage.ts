import { type Backend, sessionNamespace } from "./backend.ts";
import type { Environment, KeyValueOptions } from "./key-value.ts";
import { SharedSession, webLocks, withUnused } from "./shared.ts";
import { holdLock } from "./sharing.ts";

export type LocalStorageOptions = Omit<KeyValueOptions, "backend" | "namespace" | "key" | "codec"> & {
  readonly threadId: string;
};

/** The namespace under which `LocalStorageSession` stores its records. */
export const localStorageSessionNamespace = "aui:statewire-session:";

/** The backend that `LocalStorageSession` writes through. */
export const localStorageSessionBackend: Backend = {
  getItem: (key) => localStorage.getItem(key),
  setItem: (key, value) => localStorage.setItem(key, value),
  removeItem: (key) => localStorage.removeItem(key),
  getAllKeys: localStorageKeys,
  withUnused,
  subscribe(listener) {
    const hear = ({ storageArea, key }: StorageEvent) => {
      if (storageArea === localStorage && key !== null) listener(key);
    };
    addEventListener("storage", hear);
    return () => removeEventListener("storage", hear);
  },
};

export function localStorageKeys(): string[] {
  return Array.from({ length: localStorage.length }, (_, index) => localStorage.key(index) as string);
}

export function requireLocalStorage(feature: string): void {
  if (!globalThis.localStorage) throw new Error(`statewire: ${feature} needs localStorage`);
}

/** An announced write that has not come by then never will: the storage was cleared. */
const PROPAGATION_LIMIT_MS = 2000;

/**
 * Each tab reads its own copy of localStorage, which hears of another tab's write some time after that tab has freed
 * the lock. Writing over a stale copy would lose entries. So a writer also holds a lock named for the version that it
 * wrote, and the next waits for that version.
 */
export class LocalSession extends SharedSession {
  readonly #locks: LockManager;
  readonly #versionPrefix: string;
  #announcement?: AbortController;
  #mounted?: AbortSignal;
  /** The latest version that was waited for in vain. */
  #missed = 0;

  constructor({ threadId, ...options }: LocalStorageOptions, environment: Environment) {
    requireLocalStorage("LocalStorageSession");
    const locks = webLocks("LocalStorageSession");
    const key = encodeURIComponent(threadId);
    const lockName = sessionNamespace("aui:statewire-session-lock:", options.principal) + key;
    const place = { backend: localStorageSessionBackend, namespace: localStorageSessionNamespace, key };
    super({ ...options, ...place }, environment, { locks, lockName });
    this.#locks = locks;
    this.#versionPrefix = `${lockName}@`;
  }

  override mount(signal: AbortSignal): Promise<void> {
    this.#mounted = signal;
    signal.addEventListener("abort", () => this.#announcement?.abort(), { once: true });
    return super.mount(signal);
  }

  override lock<T>(work: () => T | Promise<T>): Promise<T> {
    return super.lock(async () => {
      await this.#catchUp();
      const before = this.savedAt;
      const result = await work();
      if (this.savedAt !== before) await this.#announce();
      return result;
    });
  }

  async #catchUp(): Promise<void> {
    const { held = [] } = await this.#locks.query();
    const versions = held.map(({ name }) => (name?.startsWith(this.#versionPrefix) ? name.split("@").at(-1) : 0));
    const latest = Math.max(0, ...versions.map(Number));
    for (await this.read(); Math.max(this.savedAt, this.#missed) < latest; await this.read()) {
      if (!(await this.#nextWrite())) this.#missed = latest;
    }
  }

  #nextWrite(): Promise<boolean> {
    return new Promise((resolve) => {
      const end = (came: boolean) => {
        unsubscribe();
        clearTimeout(timer);
        resolve(came);
      };
      const unsubscribe = this.subscribe(() => end(true));
      const timer = setTimeout(end, PROPAGATION_LIMIT_MS, false);
    });
  }

  async #announce(): Promise<void> {
    const previous = this.#announcement;
    this.#announcement = new AbortController();
    await holdLock(this.#locks, this.#versionPrefix + this.savedAt, "shared", this.#announcement.signal);
    previous?.abort();
    if (this.#mounted?.aborted !== false) this.#announcement.abort();
  }
}
