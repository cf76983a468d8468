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

/**
 * A sharer lives for as long as it holds the lock named for it, which the browser frees when its page or worker dies.
 * It must store nothing before `alive` resolves, or another would take it for dead.
 */
export function lockOwner(locks: Locks, id: string, signal: AbortSignal): { owner: Owner; alive: Promise<void> } {
  const nameOf = (owner: string) => `statewire-owner:${owner}`;
  const whenGone: Owner["whenGone"] = async (other, until) => {
    await locks.request(nameOf(other), { mode: "shared", signal: until }, () => {});
  };
  return { owner: { id, whenGone }, alive: holdLock(locks, nameOf(id), "exclusive", signal) };
}
