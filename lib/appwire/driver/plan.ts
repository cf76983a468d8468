/** Which mutation an intent becomes, given what the hub last said. */
import { type Intent, type IntentMeta, intentOf, messageOf, metaOf } from "../../model/intent.ts";
import type { Problem } from "../../model/problem.ts";
import { openRequests, type RunParams } from "../../model/run.ts";
import type { OutboxEntry } from "../../outbox/entry.ts";
import type { Command } from "../../outbox/record.ts";
import { formatAnswers } from "../thread/answers.ts";
import { type Invocation, invocationOf } from "../thread/input.ts";
import { instanceOf } from "../thread/summary.ts";
import type { Input } from "../wire.ts";
import { runOf } from "./run.ts";
import type { Snapshot } from "./session.ts";
import { commandsOf } from "./state.ts";
import type { Waiting } from "./waiting.ts";

export const RESOLVE_APPROVAL = "evener/sandbox/escalation/resolve";

/** A stamp's frozen command. A message's input is made from its entry, so that attachments are stored once. */
export type Mutation = Command & {
  readonly params: readonly [
    { readonly expectedInstanceId?: string; readonly escalationId?: string; readonly input?: readonly Input[] },
  ];
  readonly meta?: {
    readonly invocation?: Invocation;
    /** The queued message that it takes, and those that it makes part of that one. */
    readonly queuedMessageId?: string;
    readonly merged?: readonly string[];
  };
};

export type HubMeta = IntentMeta & {
  /** What was sent for it before it was held, and may have arrived. A release sends exactly this again. */
  readonly uncertain?: Mutation;
  /** It was held until the user agreed to a resume. */
  readonly mayResume?: boolean;
  /** The session that a `thread/create` made. */
  readonly created?: string;
};

export const hubMetaOf = (entry: OutboxEntry) => metaOf(entry) as HubMeta;

export type Situation = { readonly snapshot: Snapshot; readonly waiting: Waiting };

/** Stops and answers mean nothing once their run or request is over. */
export function isMoot(intent: Intent, { snapshot, waiting }: Situation): boolean {
  if (intent.method !== "run/stop" && intent.method !== "run/input") return false;
  const run = runOf(snapshot, waiting);
  if (intent.method === "run/input") return !openRequests(run).some(({ id }) => id === intent.params[0].requestId);
  const isLive = run?.status === "running" || openRequests(run).some(({ type }) => type === "tool-approval");
  return !isLive || run?.runId !== intent.params[0].runId;
}

/** `turn/start` would run ahead of the queue that a stop has parked, and a steer would be parked with it. */
function sendingMethod({ snapshot, waiting }: Situation, steers: boolean): string {
  const run = runOf(snapshot, waiting);
  if (snapshot.thread.status.type === "active" || run?.status === "running")
    return steers ? "turn/steer" : "turn/queue";
  return run?.queue.length ? "turn/queue" : "turn/start";
}

/** The mutation, or why there is none: a problem for the user, or nothing left to do. */
export function plan(
  entry: OutboxEntry,
  situation: Situation,
  idFor: (messageId: string) => string,
): Mutation | Problem | undefined {
  const { snapshot, waiting } = situation;
  const { thread, dialect } = snapshot;
  const { ref, capabilities } = thread.evener;
  const intent = intentOf(entry);
  const mutation = (method: string, params: object, meta?: Mutation["meta"], messageId = entry.id): Mutation => ({
    method,
    params: [{ ref, clientMutationId: idFor(messageId), expectedInstanceId: instanceOf(thread), ...params } as object],
    ...(meta && { meta }),
  });
  const onQueued = (method: string, queuedMessageId: string) => {
    const index = waiting.queued.findIndex(({ message }) => message.id === queuedMessageId);
    const expectedEntryId = waiting.queued[index]?.entryId;
    return expectedEntryId === undefined
      ? undefined
      : mutation(method, { index, expectedEntryId }, { queuedMessageId }, queuedMessageId);
  };
  const answer = ({ requestId, response }: RunParams["run/input"]): Mutation | Problem => {
    const request = openRequests(runOf(snapshot, waiting)).find(({ id }) => id === requestId);
    if (request?.type === "questions" && "answers" in response) {
      return mutation("turn/start", {
        input: [{ type: "text", text: formatAnswers(request.questions, response.answers) }],
      });
    }
    if (request?.type !== "tool-approval" || !("decision" in response)) return { code: "unsupported" };
    return {
      method: RESOLVE_APPROVAL,
      params: [{ ref, escalationId: requestId, approve: response.decision === "approve" } as object],
    };
  };

  switch (intent.method) {
    case "run/stop":
      return mutation("turn/interrupt", {});
    case "run/input":
      return answer(intent.params[0]);
    case "run/dequeue": {
      const { messageId } = intent.params[0];
      const isTooLate = waiting.find(messageId) || snapshot.transcript.holds(messageId);
      return onQueued("turn/cancelQueued", messageId) ?? (isTooLate ? { code: "already-sending" } : undefined);
    }
    case "run/continue": {
      // Only new input releases a parked queue, and promoting just its first entry would let the second run ahead.
      const [queuedMessageId, ...merged] = waiting.queued.map(({ message }) => message.id);
      if (thread.status.type === "active" || queuedMessageId === undefined) return undefined;
      const params = { expectedQueueRevision: waiting.revision };
      return mutation("turn/drainAsSteer", params, { queuedMessageId, merged }, queuedMessageId);
    }
    case "run/send": {
      const [params] = intent.params;
      const steers = params.behavior === "steer" && dialect.capabilities(thread).steer;
      const message = messageOf(intent);
      if (!message)
        return steers && "messageId" in params
          ? onQueued("turn/promoteQueuedAsSteer", params.messageId)
          : { code: "unsupported" };
      const method = sendingMethod(situation, steers === true);
      const known = commandsOf(thread).filter(({ kind }) => capabilities[`${kind}Input`]);
      const invocation = invocationOf(message, known);
      return mutation(method, {}, invocation && { invocation });
    }
    default:
      return { code: "unsupported" };
  }
}
