/** What a session is doing, as the one thread model's run. */
import type { InputRequest, RunState, RunStatus } from "../../model/run.ts";
import { openQuestions } from "../thread/questions.ts";
import { isDormant } from "../thread/summary.ts";
import type { Timeline } from "../thread/window.ts";
import type { Thread } from "../wire.ts";
import type { Snapshot } from "./session.ts";
import type { Lane, Waiting } from "./waiting.ts";

/** Its daemon ended in the middle of a turn, which a resume may run again. */
export const isDead = ({ thread, transcript }: Snapshot): boolean => isDormant(thread) && transcript.isCutOff;

export function needsResume({ thread }: Snapshot): boolean {
  return isDormant(thread) || (thread.evener.resumeRequired === true && !thread.evener.resumeOnlyFoldable);
}

export function timelineOf({ thread, transcript }: Snapshot, waiting: Waiting): Timeline {
  // The first of a turn's items can come before the status that says it runs.
  const isLive = thread.status.type === "active" || waiting.inTransit("start", "leaving").length > 0;
  const last = transcript.turns.at(-1);
  const unannounced = isLive && last?.status === "inProgress" ? last.id : undefined;
  const liveTurnId = isDormant(thread) ? undefined : (transcript.runningTurnId ?? unannounced);

  // An escalation names its tool, but not the call.
  const approvals = new Map<string, string>();
  for (const { escalationId, tool } of thread.evener.pendingEscalations ?? []) {
    const call = last?.items.find(
      ({ toolName, status, callId = "" }) => toolName === tool && status === "inProgress" && !approvals.has(callId),
    );
    if (call?.callId) approvals.set(call.callId, escalationId);
  }
  return { transcript, liveTurnId, approvals };
}

function approvalsOf({ evener }: Thread, { approvals }: Timeline): InputRequest[] {
  return (evener.pendingEscalations ?? []).map(({ escalationId, tool, command, deniedPath }) => ({
    type: "tool-approval",
    id: escalationId,
    toolCallId: [...approvals].find(([, id]) => id === escalationId)?.[0] ?? escalationId,
    toolName: tool,
    detail: [command, deniedPath].filter(Boolean).join("\n"),
  }));
}

/** A run is a turn, or what is left waiting after one. */
export function runOf(snapshot: Snapshot, waiting: Waiting): RunState | undefined {
  const { thread, transcript, dialect } = snapshot;
  const timeline = timelineOf(snapshot, waiting);
  const last = transcript.turns.at(-1);
  const messagesIn = (...lanes: Lane[]) => waiting.inTransit(...lanes).map(({ message }) => message);
  const starting = messagesIn("start");
  const steerQueue = messagesIn("steer");
  const queued = waiting.queued.map(({ message }) => message).filter(({ id }) => !transcript.holds(id));
  const queue = [...messagesIn("leaving"), ...queued, ...messagesIn("queue")];
  const run = (status: RunStatus, fields?: Partial<RunState>): RunState => ({
    runId: timeline.liveTurnId ?? waiting.inTransit("start")[0]?.turnId ?? last?.id ?? thread.id,
    epoch: 0,
    status,
    queue,
    steerQueue,
    dispatching: starting.length > 0 ? { trigger: "message-send", messages: starting } : undefined,
    ...fields,
  });

  if (isDead(snapshot)) return run("error", { error: { code: "agent-dead", message: "" } });
  const isStarting = waiting.inTransit("start", "queue", "leaving").length > 0;
  if (!isDormant(thread) && (thread.status.type === "active" || isStarting || timeline.liveTurnId)) {
    const inputRequests = approvalsOf(thread, timeline);
    return inputRequests.length > 0 ? run("input-required", { inputRequests }) : run("running");
  }
  const questions = (isDormant(thread) || dialect.mayBeAsking(thread)) && openQuestions(transcript.turns);
  if (questions) return run("input-required", { inputRequests: [questions] });
  if (thread.status.type === "systemError" || last?.status === "failed") {
    return run("error", { error: { message: last?.error?.message ?? thread.evener.failure?.title ?? "" } });
  }
  return queue.length + steerQueue.length + starting.length > 0 ? run("stopped") : undefined;
}
