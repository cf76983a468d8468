/** Time and chance. Protocol logic takes them as an argument, so that a seeded simulation can run it. */
export type Runtime = {
  /** Wall-clock milliseconds. It may jump; `after` does not. */
  now(): number;
  /** Runs `callback` once, and returns the function that cancels it. */
  after(ms: number, callback: () => void): () => void;
  /** Uniform in [0, 1). */
  random(): number;
  uuid(): string;
};

export const systemRuntime: Runtime = {
  now: () => Date.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, ms);
    return () => clearTimeout(timer);
  },
  random: () => Math.random(),
  uuid: () => crypto.randomUUID(),
};

/** Resolves after `ms`, or rejects with the signal's reason. */
export function delay(runtime: Runtime, ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => {
      cancel();
      reject(signal?.reason);
    };
    const cancel = runtime.after(ms, () => {
      signal?.removeEventListener("abort", abort);
      resolve();
    });
    signal?.addEventListener("abort", abort, { once: true });
  });
}
