import type { Backend } from "./backend.ts";
import { type Environment, type KeyValueOptions, KeyValueSession } from "./key-value.ts";
import { claimOwner, holdLock, type Locks, lockOwner, type Owner } from "./sharing.ts";

export type Sharing = {
  readonly locks: Locks;
  /** The lock for writes. */
  readonly lockName: string;
};

const useLockOf = (storageKey: string) => `statewire-in-use:${storageKey}`;

export function webLocks(feature: string): LockManager {
  const locks = globalThis.navigator?.locks;
  if (!locks) throw new Error(`statewire: ${feature} needs navigator.locks`);
  return locks;
}

/** For a backend whose sessions are `SharedSession`s. */
export const withUnused: NonNullable<Backend["withUnused"]> = async (key, action) => {
  await webLocks("retention").request(useLockOf(key), { ifAvailable: true }, (lock) => lock && action());
};

/** A key-value session that several tabs or workers use at once. */
export class SharedSession extends KeyValueSession {
  readonly owner: Owner;
  readonly #sharing: Sharing;
  #present?: Promise<unknown>;

  constructor(options: KeyValueOptions, environment: Environment, sharing: Sharing) {
    super(options, environment);
    this.#sharing = sharing;
    this.owner = lockOwner(sharing.locks, environment.uuid());
  }

  override mount(signal: AbortSignal): Promise<void> {
    const { locks } = this.#sharing;
    this.#present = Promise.all([
      claimOwner(locks, this.owner, signal),
      holdLock(locks, useLockOf(this.shelf.prefix + this.key), "shared", signal),
    ]);
    return super.mount(signal);
  }

  async lock<T>(work: () => T | Promise<T>): Promise<T> {
    await this.#present;
    return await this.#sharing.locks.request(this.#sharing.lockName, {}, work);
  }

  async notifyLock<T>(work: () => Promise<T>): Promise<T> {
    return await this.#sharing.locks.request(`statewire-notify:${this.shelf.prefix}${this.key}`, {}, work);
  }

  subscribe(listener: () => void): () => void {
    return this.shelf.subscribe((key, writer) => {
      if (key === this.key && writer !== this) listener();
    });
  }
}
