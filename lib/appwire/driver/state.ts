/** A session in the words of the one thread model. */
import type { Problem } from "../../model/problem.ts";
import type { Capability, ThreadState } from "../../model/thread.ts";
import type { SlashCommand, Work } from "../../model/work.ts";
import { modelOf } from "../thread/model-id.ts";
import { instanceOf, isDormant, titleOf } from "../thread/summary.ts";
import { backwards } from "../thread/window.ts";
import type { Hello, Thread } from "../wire.ts";
import { isDead, needsResume, runOf, timelineOf } from "./run.ts";
import type { Session, Snapshot } from "./session.ts";
import type { Waiting } from "./waiting.ts";

export const SENDING: readonly Capability[] = ["send", "images", "text-files"];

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
  const offered: { [Name in Capability]?: unknown } = {
    steer: caps.steer,
    continue: isRunnable && (isDead(snapshot) || (caps.steer && waiting.queued.length > 0)),
    // A question has ended its turn, so there is nothing to stop.
    "stop-waiting": isRunnable && thread.evener.pendingEscalations?.length,
    "stop-delegate": caps.stopSubagent,
    model: caps.changeModel,
    effort: isRunnable && thread.evener.reasoningEffortLevels?.length,
    goal: caps.goal,
    rename: caps.rename,
    fork: caps.forkFromTurn,
    compact: caps.compact,
    clear: caps.clear && hello?.features?.threadClear !== false,
    resume: isRunnable && needsResume(snapshot),
    shutdown: caps.shutdown && !isDormant(thread),
    delete: !isDelegate,
  };
  const names = Object.keys(offered) as Capability[];
  return [...(isRunnable ? SENDING : []), ...names.filter((name) => offered[name])];
}

function noticeOf(snapshot: Snapshot): Problem | undefined {
  if (isDead(snapshot)) return { code: "agent-dead" };
  return snapshot.thread.status.type === "restartRequired" ? { code: "agent-outdated" } : undefined;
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
