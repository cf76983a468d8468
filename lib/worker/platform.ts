/** All that the worker's core asks of the browser. `browser/` supplies it, and so does a test. */
import type { Captured, CaptureKind, PageSource } from "../model/attachment.ts";
import type { ProblemError } from "../model/problem.ts";
import type { Need } from "../model/view.ts";
import type { Watchable } from "../model/watchable.ts";

export type Badge = {
  /** Unsettled messages and open needs, each counted once. */
  readonly count: number;
  /** Something among them will not go on without the user. */
  readonly urgent: boolean;
};

/** Where the context menu sends: a thread, which a new one is without a title. Absent with no connection. */
export type MenuTarget = { readonly connection: string; readonly title?: string } | undefined;

export type Platform = {
  hasPermission(origins: string[]): Promise<boolean>;
  keepAwake(on: boolean): void;
  /** Starts the worker and calls its `wake` this often, even after its death; never again without `ms`. */
  wakeEvery(ms: number | undefined): void;
  /** Is told after every change of anything, so mostly the same again. */
  showBadge(badge: Badge): void;
  showTarget(target: MenuTarget): void;
  /** A second notification with a need's id replaces the first. */
  notify(need: Need): Promise<void>;
  withdraw(needId: string): void;
  /** Fails with a `ProblemError` that says why the page cannot be read, or returns one for a missing piece. */
  capture(kind: CaptureKind, source: PageSource): Promise<readonly (Captured | ProblemError)[]>;
  readonly recorder: {
    readonly tabs: Watchable<readonly number[]>;
    record(tabId: number, on: boolean): Promise<void>;
  };
};
