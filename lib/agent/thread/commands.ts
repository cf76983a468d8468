/** The runs dialect. Each command checks everything that can refuse it, and only then changes the draft. */
import { z } from "zod";
import { capabilityFor } from "../../model/attachment.ts";
import type { Message, UserMessage } from "../../model/message.ts";
import {
  type InputRequest,
  openRequests,
  queued,
  type RunState,
  type SendBehavior,
  withoutMessage,
} from "../../model/run.ts";
import type { Capability } from "../../model/thread.ts";
import type { Draft } from "./draft.ts";
import { PARAMS, type Params, RESPONSES } from "./params.ts";
import { withMessage } from "./queues.ts";
import { Refusal } from "./refusal.ts";

type Capabilities = () => Promise<readonly Capability[]>;
export type Command = (draft: Draft, params: unknown, capabilities: Capabilities) => Promise<unknown>;

const sendAs =
  (behavior?: SendBehavior): Command =>
  (draft, input, capabilities) => {
    const params = parse(PARAMS.send, input);
    return send(draft, behavior ? { ...params, behavior } : params, capabilities);
  };

export const COMMANDS = {
  "run/send": sendAs(),
  "run/enqueue": sendAs("queue"),
  "run/steer": sendAs("steer"),

  async "run/dequeue"(draft, input) {
    const { messageId } = parse(PARAMS.dequeue, input);
    if (!draft.run || !queued(draft.run, messageId)) throw await notQueued(draft, messageId);
    draft.run = withoutMessage(draft.run, messageId);
  },

  async "run/edit"(draft, input, capabilities) {
    const params = parse(PARAMS.edit, input);
    if (queued(draft.run, params.message.id)) throw duplicate(params.message.id);
    await checkMessage(draft, params.message, capabilities);
    const source = await sourceOf(draft, params);
    if (source.role !== "user") throw new Refusal("capability-missing", "Only a user's message can be edited.");
    await draft.dispatch(runOf(draft, params), [params.message], draft.transcript.tree.parentOf(source.seq));
  },

  async "run/reload"(draft, input) {
    const params = parse(PARAMS.reload, input);
    const source = await sourceOf(draft, params);
    if (source.role !== "assistant") throw new Refusal("invalid-message", "Only a reply can be reloaded.");
    await draft.dispatch(runOf(draft, params), [], draft.transcript.tree.parentOf(source.seq));
  },

  async "run/stop"(draft, input) {
    const { runId, epoch } = parse(PARAMS.stop, input);
    const run = runIn(draft, "running");
    if (run.runId !== runId || run.epoch !== (epoch ?? run.epoch)) {
      throw new Refusal("wrong-state", "That run is over.");
    }
    draft.stop(run);
    // What was dispatched is in the transcript already, so nothing is ever retracted.
    return [];
  },

  async "run/continue"(draft, input) {
    parse(PARAMS.continue, input ?? {});
    const run = runIn(draft, "stopped", "error");
    await (run.steerQueue.length > 0 ? draft.advance(run) : draft.carryOn(run));
  },

  async "run/input"(draft, input) {
    const { requestId, response } = parse(PARAMS.input, input);
    const run = runIn(draft, "input-required");
    const requests = run.inputRequests ?? [];
    const request = requests.find(({ id }) => id === requestId);
    if (!request) throw new Refusal("unknown-id", `There is no request ${requestId}.`);
    if ("response" in request) throw new Refusal("already-answered", `${requestId} has been answered.`);
    if (request.type === "tool-approval" || request.type === "tool-call") parse(RESPONSES[request.type], response);
    const inputRequests = requests.with(requests.indexOf(request), { ...request, response } as InputRequest);
    draft.run = { ...run, inputRequests };
    if (openRequests(draft.run).length === 0) draft.resume(run, inputRequests);
  },

  async "thread/configure"(draft, input) {
    const settings = Object.entries({ ...draft.settings, ...parse(PARAMS.configure, input) });
    draft.settings = Object.fromEntries(settings.filter(([, value]) => value));
  },
} satisfies Record<string, Command>;

async function send(draft: Draft, params: Params["send"], capabilities: Capabilities): Promise<unknown> {
  const live = draft.run;
  const steers = params.behavior === "steer" || params.behavior === "preempt";
  const message = params.message ?? queued(live, params.messageId as string);
  if (!message) {
    const refusal = await notQueued(draft, params.messageId as string);
    if (steers && refusal.reason === "already-dispatched") return undefined;
    throw refusal;
  }
  if (params.message) {
    await checkMessage(draft, message, capabilities);
    await checkAnchor(draft, params.runAnchorMessageId, message);
  }

  const before = runOf(draft, params);
  const run = withMessage(before, steers ? "steerQueue" : "queue", message, params);
  if (startsNow(before, params.behavior)) await draft.advance(run);
  else if (steers && run.status === "input-required") {
    draft.resume(run, run.inputRequests?.map((request) => ({ response: null, ...request })) ?? []);
  } else draft.run = run;
  return live && params.message && params.runAnchorMessageId !== undefined ? { runId: live.runId } : undefined;
}

/** A halted run wakes for a new message, unless others were waiting before it: those need Continue. */
function startsNow({ status, queue, steerQueue }: RunState, behavior: SendBehavior): boolean {
  if (behavior === "preempt") return true;
  if (status !== "stopped" && status !== "error") return false;
  return behavior === "steer" || queue.length + steerQueue.length === 0;
}

/** With no run, a halted one that has nothing waiting behaves the same. */
function runOf(draft: Draft, { runId }: { runId: string }): RunState {
  return draft.run ?? { runId, epoch: 0, status: "stopped", queue: [], steerQueue: [] };
}

function runIn({ run }: Draft, ...statuses: RunState["status"][]): RunState {
  if (run && statuses.includes(run.status)) return run;
  throw new Refusal("wrong-state", `The thread is ${run?.status ?? "ready"}.`);
}

async function checkMessage({ transcript }: Draft, message: UserMessage, capabilities: Capabilities): Promise<void> {
  if (await transcript.seqOf(message.id)) throw duplicate(message.id);
  if (message.parentId && !(await transcript.seqOf(message.parentId))) throw unknown(message.parentId);
  for (const part of message.parts) {
    if (part.type === "file" && !(await capabilities()).includes(capabilityFor(part.mediaType))) {
      throw new Refusal(
        "capability-missing",
        `This model cannot read ${part.filename ?? "a file"} (${part.mediaType}).`,
      );
    }
  }
}

async function checkAnchor({ run, transcript }: Draft, anchor: string | null | undefined, message: UserMessage) {
  if (anchor === undefined) {
    if (!run) throw new Refusal("invalid-message", "runAnchorMessageId is required when there is no run.");
  } else if (anchor === null) {
    if (transcript.head && message.parentId !== null && !queued(run, message.id)) {
      throw new Refusal("wrong-anchor", "The thread is not empty.");
    }
  } else if (anchor !== message.parentId && !queued(run, anchor)) {
    const seq = await transcript.seqOf(anchor);
    if (!seq) throw unknown(anchor);
    if (!transcript.tree.isActive(seq)) throw new Refusal("wrong-anchor", `${anchor} is not on the active branch.`);
  }
}

async function sourceOf({ transcript }: Draft, { sourceId, runAnchorMessageId }: Params["reload"]): Promise<Message> {
  const seq = await transcript.seqOf(sourceId);
  if (!seq) throw unknown(sourceId);
  const source = await transcript.at(seq);
  if (source.parentId !== runAnchorMessageId)
    throw new Refusal("wrong-anchor", "The anchor is not the source's parent.");
  return source;
}

async function notQueued({ transcript }: Draft, id: string): Promise<Refusal> {
  return (await transcript.seqOf(id)) ? new Refusal("already-dispatched", `${id} has been dispatched.`) : unknown(id);
}

const unknown = (id: string) => new Refusal("unknown-id", `There is no message ${id}.`);
const duplicate = (id: string) => new Refusal("duplicate-id", `The thread already has a message ${id}.`);

function parse<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input);
  if (!result.success) throw new Refusal("invalid-message", z.prettifyError(result.error));
  return result.data;
}
