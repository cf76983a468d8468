import { useCallback, useState } from "react";
import { type Problem, problemOf } from "../../lib/model/problem.ts";

export type Task = {
  readonly busy: boolean;
  /** Why the last attempt failed. */
  readonly problem?: Problem;
  /** Starts `work` at once, so it is still inside the user's gesture. Never rejects. */
  run(work: () => Promise<unknown>): Promise<void>;
  clear(): void;
};

/** The state of something that the user asked for and that can fail. */
export function useTask(): Task {
  const [state, setState] = useState<{ busy: boolean; problem?: Problem }>({ busy: false });
  const run = useCallback(async (work: () => Promise<unknown>) => {
    setState({ busy: true });
    try {
      await work();
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, problem: problemOf(error) });
    }
  }, []);
  return { ...state, run, clear: () => setState({ busy: false }) };
}
