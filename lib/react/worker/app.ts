import { useSyncExternalStore } from "react";
import { ProblemError } from "../../model/problem.ts";
import type { AppCommands, AppContext, AppView } from "../../model/view.ts";
import { Cell, type Watchable } from "../../model/watchable.ts";

/** A typed command to the worker. It rejects with a `ProblemError`. */
export type Call<Commands extends Record<string, (params: never) => unknown>> = <
  Method extends keyof Commands & string,
>(
  method: Method,
  params: Parameters<Commands[Method]>[0],
) => Promise<ReturnType<Commands[Method]>>;

export type App = Watchable<AppView> & {
  /** Resolves with the first snapshot. Until then the view is empty, so a page renders after this. */
  readonly ready: Promise<void>;
  readonly call: Call<AppCommands>;
  setContext(context: AppContext): void;
};

const view = new Cell<AppView>({
  connections: [],
  threads: [],
  moreThreads: false,
  running: [],
  outbox: [],
  needs: [],
  recording: [],
});

/** This page's link to the worker. Importing it opens the port. */
export const app: App = {
  get: view.get,
  subscribe: view.subscribe,
  ready: Promise.resolve(),
  call: () => Promise.reject(new ProblemError("unreachable")),
  setContext() {},
};

/** A slice of the app document. The selector must return a part of it or a primitive, never a new object. */
export function useApp<Slice>(selector: (view: AppView) => Slice): Slice {
  return useSyncExternalStore(app.subscribe, () => selector(app.get()));
}
