import { coalesced } from "../../io/coalesced.ts";
import type { Runtime } from "../../io/runtime.ts";

/** Leaves over 20 updates a second that show something new: painting is most of what a streamed reply costs. */
export const UPDATE_INTERVAL_MS = 45;

export type Pacer = {
  /** At the end of this turn, with whatever else changes in it. */
  now(): void;
  /** The same after a quiet spell, and otherwise when the interval is over. */
  soon(): void;
};

export function pacer(runtime: Runtime, signal: AbortSignal, publish: () => void): Pacer {
  let behind = false;
  let cancelInterval: (() => void) | undefined;
  signal.addEventListener("abort", () => cancelInterval?.());

  const publishOnce = coalesced(() => signal.aborted || publish());
  const now = () => {
    behind = false;
    publishOnce();
  };

  const soon = () => {
    behind = true;
    if (cancelInterval || signal.aborted) return;
    cancelInterval = runtime.after(UPDATE_INTERVAL_MS, () => {
      cancelInterval = undefined;
      if (behind) soon();
    });
    now();
  };

  return { now, soon };
}
