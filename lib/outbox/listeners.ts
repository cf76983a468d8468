/** A bug in someone else's callback is thrown on its own, where it cannot fail a write. */
export function isolated(callback: () => void): void {
  try {
    callback();
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}

/** Those who hear of a change. One that throws keeps no other from hearing. */
export class Listeners {
  readonly #listeners = new Set<() => void>();

  get size(): number {
    return this.#listeners.size;
  }

  readonly add = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  notify(): void {
    for (const listener of [...this.#listeners]) isolated(listener);
  }
}
