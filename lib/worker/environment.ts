import type { Runtime } from "../io/runtime.ts";
import type { Store } from "../store/store.ts";
import type { Platform } from "./platform.ts";

/** What every part of one worker's life shares. */
export type Environment = {
  readonly runtime: Runtime;
  readonly store: Store;
  readonly platform: Platform;
  /** The end of that life. */
  readonly signal: AbortSignal;
  /** Says that something has changed which the app document, the badge or the scheduler reads. Never per token. */
  changed(): void;
  /** Shows a failure that no command is waiting to hear of. */
  report(error: unknown): void;
};
