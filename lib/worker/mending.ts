import type { Environment } from "./environment.ts";

const MEND_MS = 5000;

/**
 * A handler for the failure of a write that follows from what a host said. The host may never say it again, so
 * `redo` runs after a pause, once however many writes failed.
 */
export function mending(env: Environment, signal: AbortSignal, redo: () => void): (error: unknown) => void {
  let cancel: (() => void) | undefined;
  signal.addEventListener("abort", () => cancel?.());
  return (error) => {
    env.report(error);
    if (signal.aborted) return;
    cancel ??= env.runtime.after(MEND_MS, () => {
      cancel = undefined;
      redo();
    });
  };
}
