/** How the hook in the page's own world, its relay and the worker speak. */
export const LINE_EVENT = "sidewire-console-line";
export const STOP_EVENT = "sidewire-console-stop";

/** The newest are kept. */
export const MAX_LINES = 200;
export const MAX_LINE_CHARS = 2000;

export type ConsoleReport = { readonly consoleLines: readonly string[]; readonly dropped: number };

/** A signal that ends with the recording, for a script that the stop event must reach in its own world. */
export function untilStopped(): AbortSignal {
  const life = new AbortController();
  document.addEventListener(STOP_EVENT, () => life.abort(), { once: true });
  return life.signal;
}
