import type { RunsState } from "../../model/run.ts";
import type { MaterializeEffects } from "./types.ts";

/** Applies the dispatch that a run holds but has not yet written to its transcript. */
export function runsMaterialize(mount: unknown, effects: MaterializeEffects): void {
  const run = (mount as Partial<RunsState> | undefined)?.runs?.[0];
  for (const dispatch of [run?.dispatching, run?.nextDispatch]) {
    if (!dispatch) continue;
    // Python writes `rollbackTo: null` on every dispatch, and only a rewind means the root by it.
    const rewinds = dispatch.trigger === "message-edit" || dispatch.trigger === "message-reload";
    if (dispatch.rollbackTo || (rewinds && dispatch.rollbackTo === null)) {
      if (!effects.rollback) throw new Error("runsMaterialize: the dispatch rewinds, and there is no rollback effect");
      effects.rollback(dispatch.rollbackTo);
    }
    for (const message of dispatch.messages) effects.append(message);
  }
}
