import type { Runtime } from "./runtime.ts";

type Source = { subscribe(listener: () => void): () => void };

/** Calls `listener` on each change of any source, until `signal`. */
export function listen(sources: readonly Source[], signal: AbortSignal, listener: () => void): void {
  if (signal.aborted) return;
  for (const source of sources) signal.addEventListener("abort", source.subscribe(listener), { once: true });
}

/** A controller that also ends with `parent`, and leaves no listener on it. */
export function childOf(parent: AbortSignal): AbortController {
  const child = new AbortController();
  if (parent.aborted) child.abort();
  else parent.addEventListener("abort", () => child.abort(), { signal: child.signal });
  return child;
}

/** A child of `parent` that ends by itself after `ms`. */
export function timedChildOf(parent: AbortSignal, runtime: Runtime, ms: number): AbortController {
  const child = childOf(parent);
  if (child.signal.aborted) return child;
  const cancel = runtime.after(ms, () => child.abort());
  child.signal.addEventListener("abort", cancel);
  return child;
}

/** Resolves when any source next changes, or with `signal`. */
export function anyChange(sources: readonly Source[], signal: AbortSignal): Promise<void> {
  const wait = childOf(signal);
  listen(sources, wait.signal, () => wait.abort());
  return new Promise((resolve) => {
    if (wait.signal.aborted) resolve();
    else wait.signal.addEventListener("abort", () => resolve());
  });
}
