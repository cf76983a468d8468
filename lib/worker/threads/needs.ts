import { memoized } from "../../model/memoized.ts";
import type { Message } from "../../model/message.ts";
import { problemOfRun } from "../../model/problem.ts";
import { openRequests, withCall } from "../../model/run.ts";
import type { ThreadKey, ThreadState } from "../../model/thread.ts";
import type { Need, OutboxItem } from "../../model/view.ts";

/** A need's id is also its notification's, and all that a click on that brings back to a new worker. */
const needId = (thread: ThreadKey, ...event: (string | number)[]) => JSON.stringify([thread, ...event]);

export function threadOfNeed(id: string): ThreadKey | undefined {
  return id.startsWith("[") ? JSON.parse(id)[0] : undefined;
}

export function runNeeds(thread: ThreadKey, state: ThreadState, messages: readonly Message[]): Need[] {
  const [run] = state.runs;
  if (!run) return [];
  const { runId, epoch, error } = run;
  if (run.status === "error") {
    const problem = problemOfRun(error ?? { message: "" });
    const canContinue = state.capabilities.includes("continue");
    return [{ id: needId(thread, "failure", runId, epoch), thread, kind: "failure", runId, problem, canContinue }];
  }
  return openRequests(run).map((request) => ({
    id: needId(thread, "request", runId, request.id),
    thread,
    kind: "request",
    runId,
    request: withCall(request, messages, (input) => JSON.stringify(input)),
  }));
}

export const heldNeed = memoized((item: OutboxItem): Need => {
  const { thread, threadTitle } = item;
  return { id: needId(thread, "held", item.id), thread, threadTitle, kind: "held", item };
});
