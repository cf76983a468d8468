/** Turns an intent into a command of the runs dialect, for the thread as it is now. */
import type { Intent } from "../../../model/intent.ts";
import { openRequests, queued, type RunParams, waitingMessages } from "../../../model/run.ts";
import type { ThreadState } from "../../../model/thread.ts";
import type { Command } from "../../../outbox/record.ts";

export type Situation = {
  readonly state: ThreadState;
  readonly hasRunSend: boolean;
  /** For a run that the command would start. */
  readonly newRunId: string;
  /** The stop that stands in for `preempt` on an older host has been sent for this message. */
  readonly hasStopped: boolean;
};

const command = (method: string, params: object): Command => ({ method, params: [params] });

function send(params: RunParams["run/send"], situation: Situation): Command | undefined {
  const { state, hasRunSend, newRunId, hasStopped } = situation;
  const [run] = state.runs;
  const { behavior = "auto", insertAfter, insertBefore } = params;
  if (!("message" in params) && !queued(run, params.messageId)) return undefined;
  const runId = run?.runId ?? newRunId;
  // A neighbour that has left the queue would be refused, where the default place is still right.
  const beside = (id?: string | null) => (id && !queued(run, id) ? undefined : id);
  const fields = {
    runId,
    insertAfter: beside(insertAfter),
    insertBefore: beside(insertBefore),
    ...("message" in params
      ? { message: params.message, runAnchorMessageId: state.headId ?? waitingMessages(run).at(-1)?.id ?? null }
      : { messageId: params.messageId }),
  };
  if (hasRunSend) return command("run/send", { ...fields, behavior });
  if (behavior === "preempt" && run?.status === "running" && !hasStopped) {
    return command("run/stop", { runId, epoch: run.epoch });
  }
  return command(behavior === "steer" || behavior === "preempt" ? "run/steer" : "run/enqueue", fields);
}

/** Nothing, for an intent that no longer means anything. */
export function commandFor(intent: Intent, situation: Situation): Command | undefined {
  const { state, newRunId } = situation;
  const [run] = state.runs;
  const runId = run?.runId ?? newRunId;
  switch (intent.method) {
    case "thread/create": {
      // Attaching has made the thread.
      const [{ model, effort, system }] = intent.params;
      return model || effort || system ? command("thread/configure", { model, effort, system }) : undefined;
    }
    case "run/send":
      return send(intent.params[0], situation);
    case "run/edit": {
      const [{ message, sourceId, runAnchorMessageId }] = intent.params;
      return command(intent.method, { runId, message, sourceId, runAnchorMessageId });
    }
    case "run/reload": {
      const [{ sourceId, runAnchorMessageId }] = intent.params;
      return command(intent.method, { runId, sourceId, runAnchorMessageId });
    }
    case "run/dequeue": {
      const [{ messageId }] = intent.params;
      return queued(run, messageId) ? command(intent.method, { runId, messageId }) : undefined;
    }
    case "run/stop": {
      const [{ runId: meant, epoch = run?.epoch }] = intent.params;
      const isLive = run?.status === "running" && run.runId === meant && run.epoch === epoch;
      return isLive ? command(intent.method, { runId, epoch }) : undefined;
    }
    case "run/continue":
      return run?.status === "stopped" || run?.status === "error" ? command(intent.method, { runId }) : undefined;
    case "run/input": {
      const [{ runId: meant = runId, requestId, response }] = intent.params;
      const isOpen = meant === runId && openRequests(run).some(({ id }) => id === requestId);
      return isOpen ? command(intent.method, { runId, requestId, response }) : undefined;
    }
  }
}
