/** Calls `listener` on each change of any source, until `signal`. */
export function listen(
  sources: readonly { subscribe(listener: () => void): () => void }[],
  signal: AbortSignal,
  listener: () => void,
): void {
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
