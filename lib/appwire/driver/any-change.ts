/** Resolves when any of `sources` next changes, or with `signal`. */
export function anyChange(sources: readonly { subscribe(listener: () => void): () => void }[], signal: AbortSignal) {
  return new Promise<void>((resolve) => {
    const done = () => {
      for (const stop of stops) stop();
      signal.removeEventListener("abort", done);
      resolve();
    };
    const stops = sources.map((source) => source.subscribe(done));
    signal.addEventListener("abort", done);
  });
}
