/**
 * A turn's items as messages. Each of the user's is one. The agent's are split by round where the hub tells of
 * rounds, so that a turn of a thousand tool calls is not one message of a thousand parts.
 */

import { memoized } from "../../model/memoized.ts";
import type { Message, Part } from "../../model/message.ts";
import type { ShownTurn } from "../dialect.ts";
import { messageIdOf } from "../mutation-id.ts";
import type { Item } from "../wire.ts";
import { userParts } from "./input.ts";
import { toolPart } from "./tool.ts";

const SEQS_PER_ENTRY = 10_000;

/** What every session repeats. */
const UNSHOWN_EVENTS = new Set([
  "system_prompt",
  "environment",
  "notes-context",
  "memory-context",
  "prompt_loaded",
  "plugin_loaded",
  "round_timings",
]);

/** A message before a window gives it a parent. `source` is the item that it begins with. */
export type Passage = { readonly source: Item; readonly message: Omit<Message, "parentId"> };

/** The approval that each blocked tool call waits for, by call id. */
export type Approvals = ReadonlyMap<string, string>;

export function isFromUser({ type, source, steeringKind }: Item): boolean {
  return type === "userMessage" || (type === "steering" && source === "user" && steeringKind !== "human-note");
}

function partOf(item: Item): Part[] {
  const { type, text = "" } = item;
  if (isFromUser(item)) return userParts(text, item.images);
  if (type === "commandExecution") return [toolPart(item)];
  if (type === "reasoning") return [{ type: "reasoning", text, state: "done" }];
  if (type === "agentMessage") return [{ type: "text", text, state: "done" }];
  if (UNSHOWN_EVENTS.has(item.eventKind ?? "") || !text) return [];
  const housekeeping = item.description ?? item.steeringKind ?? item.eventKind ?? type;
  return [{ type: "text", text, metadata: { housekeeping } }];
}

const restingParts = memoized(partOf);

function partsOf(item: Item, live: Approvals | undefined, isLast: boolean): Part[] {
  const parts = restingParts(item);
  // A call that was cut off stays unfinished in a message that has ended.
  if (item.status !== "inProgress" || !live) return parts;
  return parts.map((part): Part => {
    if (part.type === "file") return part;
    // Reasoning may never be marked complete.
    if (part.type !== "tool") return isLast || part.type === "text" ? { ...part, state: "streaming" } : part;
    const approvalId = live.get(part.toolInvocationId);
    return approvalId ? { ...part, state: "pendingApproval", approvalId } : part;
  });
}

function outcomeOf(turn: ShownTurn): Pick<Message, "status" | "error"> {
  const failure = turn.items.findLast(({ eventKind }) => eventKind === "error");
  if (turn.status === "failed")
    return { status: "failed", error: turn.error?.message ?? failure?.error ?? failure?.text };
  return { status: turn.status === "completed" ? "completed" : "interrupted" };
}

/** A reply through a call has a round only while it streams. Named for the call, it is not drawn anew at its end. */
const roundOf = ({ type, callId, roundId }: Item) => (type === "agentMessage" && callId) || roundId;

function split(turn: ShownTurn, live: Approvals | undefined): Passage[] {
  const groups: { source: Item; id: string; role: Message["role"]; roundId?: string; parts: Part[] }[] = [];
  const ids = new Set<string>();
  const begin = (source: Item, role: Message["role"], name: string | undefined, parts: Part[]) => {
    const id = name && !ids.has(name) ? name : (source.transcriptKey ?? `${turn.id}/${groups.length}`);
    ids.add(id);
    groups.push({ source, id, role, roundId: roundOf(source), parts });
  };

  for (const item of turn.items) {
    const isFailure = item.eventKind === "error" && turn.status === "failed";
    const parts = isFailure ? [] : partsOf(item, live, item === turn.items.at(-1));
    const { clientMutationId } = item;
    const roundId = roundOf(item);
    const last = groups.at(-1);
    if (isFromUser(item)) begin(item, "user", clientMutationId && messageIdOf(clientMutationId), parts);
    else if (last?.role === "assistant" && (!roundId || roundId === last.roundId)) last.parts.push(...parts);
    else if (parts.length > 0 || isFailure) begin(item, "assistant", roundId && `${turn.id}/${roundId}`, [...parts]);
  }

  const last = groups.at(-1);
  // A turn that fails before its first word still needs a message to say so.
  if (turn.status === "failed" && last?.role === "user") {
    const { entry = 0, item = 0 } = last.source.position ?? {};
    begin({ type: "systemMessage", id: "", position: { entry, item: item + 1 } }, "assistant", undefined, []);
  }

  return groups.map(({ source, id, role, parts }, index) => {
    const { entry = 0, item = 0 } = source.position ?? {};
    const seq = entry * SEQS_PER_ENTRY + Math.min(item, SEQS_PER_ENTRY - 1);
    const ending = live ? {} : outcomeOf(turn);
    const outcome = index === groups.length - 1 ? ending : ({ status: "completed" } as const);
    return { source, message: { id, seq, role, parts, ...(role === "assistant" && outcome) } };
  });
}

const restingPassages = memoized((turn: ShownTurn) => split(turn, undefined));

/** `live` is given for the turn that is running. */
export function passagesOf(turn: ShownTurn, live?: Approvals): readonly Passage[] {
  return live ? split(turn, live) : restingPassages(turn);
}
