/** A session in the words of the one thread model. */
import type { Problem } from "../../model/problem.ts";
import type { InputRequest, RunState, RunStatus } from "../../model/run.ts";
import type { Capability, ThreadState } from "../../model/thread.ts";
import type { SlashCommand, Work } from "../../model/work.ts";
import { openQuestions } from "../thread/questions.ts";
import { instanceOf, isDormant, titleOf } from "../thread/summary.ts";
import { backwards, type Timeline } from "../thread/window.ts";
import type { Caps, Hello, Thread } from "../wire.ts";
import type { Session, Snapshot } from "./session.ts";
import type { Waiting } from "./waiting.ts";

export const SENDING: readonly Capability[] = ["send", "images", "text-files"];

const CAPABILITIES: readonly (readonly [Capability, keyof Caps])[] = [
  ["steer", "steer"],
  ["rename", "rename"],
  ["fork", "forkFromTurn"],
  ["compact", "compact"],
  ["clear", "clear"],
  ["model", "changeModel"],
  ["goal", "goal"],
  ["stop-delegate", "stopSubagent"],
];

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
  const messagesIn = (...lanes: Parameters<Waiting["inTransit"]>) =>
    waiting.inTransit(...lanes).map(({ message }) => message);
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

/** The commands and skills that a message may begin with. A hub expands a command in plain text by itself. */
export function commandsOf({ evener: { diagnostics, capabilities } }: Thread): SlashCommand[] {
  const skills = capabilities.skillInput ? (diagnostics?.skills ?? []) : [];
  return [
    ...(diagnostics?.commands ?? []).map(
      ({ name, description, argumentHint }): SlashCommand => ({ kind: "command", name, description, argumentHint }),
    ),
    ...skills
      .filter(({ available, userInvocable }) => available && userInvocable)
      .map(({ name, description }): SlashCommand => ({ kind: "skill", name, description })),
  ];
}

function capabilitiesOf(snapshot: Snapshot, waiting: Waiting, hello: Hello | undefined): Capability[] {
  const { thread, dialect } = snapshot;
  const caps = dialect.capabilities(thread);
  const isDelegate = thread.evener.kind === "subagent";
  const isRunnable = !isDelegate && thread.status.type !== "restartRequired";
  const offered: [Capability, unknown][] = [
    ...SENDING.map((name): [Capability, unknown] => [name, isRunnable]),
    ...CAPABILITIES.map(([name, cap]): [Capability, unknown] => [name, caps[cap]]),
    ["continue", isRunnable && (isDead(snapshot) || (caps.steer && waiting.queued.length > 0))],
    // A question has ended its turn, so there is nothing to stop.
    ["stop-waiting", isRunnable && thread.evener.pendingEscalations?.length],
    ["effort", isRunnable && thread.evener.reasoningEffortLevels?.length],
    ["resume", isRunnable && needsResume(snapshot)],
    ["shutdown", caps.shutdown && !isDormant(thread)],
    ["delete", !isDelegate],
  ];
  const isClearable = hello?.features?.threadClear !== false;
  return offered.flatMap(([name, isOffered]) => (isOffered && (name !== "clear" || isClearable) ? name : []));
}

function noticeOf(snapshot: Snapshot): Problem | undefined {
  if (isDead(snapshot)) return { code: "agent-dead" };
  return snapshot.thread.status.type === "restartRequired" ? { code: "agent-outdated" } : undefined;
}

/** As `provider/model`, which is how the pickers name it. */
export function modelOf({ modelProvider, evener: { profile } }: Thread): string | undefined {
  return profile && modelProvider && !modelProvider.includes("/")
    ? `${profile}/${modelProvider}`
    : modelProvider || undefined;
}

export function stateOf(
  { snapshot, waiting, notice }: Session,
  lists: Pick<Work, "tasks" | "jobs" | "delegates">,
  hello: Hello | undefined,
): ThreadState | undefined {
  if (!snapshot) return undefined;
  const { thread } = snapshot;
  const { goal, contextUsed = 0, contextWindow, cost, reasoningEffort, reasoningEffortLevels } = thread.evener;
  const run = runOf(snapshot, waiting);
  const [head] = backwards(timelineOf(snapshot, waiting));
  return {
    status: run?.status ?? "ready",
    runs: run ? [run] : [],
    headId: head?.passage.message.id ?? null,
    title: titleOf(thread),
    instanceId: instanceOf(thread),
    capabilities: capabilitiesOf(snapshot, waiting, hello),
    settings: { model: modelOf(thread), effort: reasoningEffort },
    notice: notice ?? noticeOf(snapshot),
    work: {
      ...lists,
      folder: thread.cwd,
      branch: thread.gitInfo?.branch,
      goal: goal ? { objective: goal.objective ?? "", status: goal.status } : undefined,
      commands: commandsOf(thread),
      efforts: reasoningEffortLevels,
      context: contextWindow ? { used: contextUsed, size: contextWindow } : undefined,
      cost,
    },
  };
}
