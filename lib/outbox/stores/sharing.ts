import type { SessionStorage } from "../record.ts";

/** The Web Locks API, or something that behaves as it does. */
export type Locks = Pick<LockManager, "request">;

export type Owner = NonNullable<SessionStorage["owner"]>;

/** Holds a lock until `signal`, and resolves once it has it. */
export function holdLock(locks: Locks, name: string, mode: LockMode, signal: AbortSignal): Promise<void> {
  return new Promise((granted, failed) => {
    const hold = () => {
      granted();
      return signal.aborted ? undefined : new Promise((end) => signal.addEventListener("abort", end, { once: true }));
    };
    locks.request(name, { mode }, hold).catch(failed);
  });
}

const ownerLockOf = (id: string) => `statewire-owner:${id}`;

/** A sharer lives while it holds the lock named for it, which the browser frees when its page or worker dies. */
export function lockOwner(locks: Locks, id: string): Owner {
  return {
    id,
    async whenGone(other, signal) {
      await locks.request(ownerLockOf(other), { mode: "shared", signal }, () => {});
    },
  };
}

/** Keeps an owner alive until `signal`. It must stamp nothing before this resolves, or others take it for dead. */
export function claimOwner(locks: Locks, { id }: Owner, signal: AbortSignal): Promise<void> {
  return holdLock(locks, ownerLockOf(id), "exclusive", signal);
}
