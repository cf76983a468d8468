import type { UserMessage } from "./message.ts";
import type { Problem } from "./problem.ts";
import type { RunParams } from "./run.ts";
import type { ThreadSetup } from "./thread.ts";

/** The one lane of a thread's outbox. */
export const INTENT_LANE = "harness-sdk";

type IntentParams = RunParams & { "thread/create": ThreadSetup };

/**
 * What the user asked for, stored as an outbox entry's command. An entry that carries a message has that
 * message's id. A send's run and anchor are only what the view saw: the sender picks them afresh when it stamps.
 */
export type Intent = {
  [Method in keyof IntentParams]: { readonly method: Method; readonly params: readonly [IntentParams[Method]] };
}[keyof IntentParams];

/** An outbox entry's `localMeta`. */
export type IntentMeta = {
  /** Why it is held. */
  readonly problem?: Problem;
  /** The instance of the thread that the user saw. */
  readonly instanceId?: string;
  /** The command that was sent for it and may have arrived. A sender that can will ask the same again. */
  readonly uncertain?: unknown;
};

export function messageOf({ params: [params] }: Intent): UserMessage | undefined {
  return "message" in params ? params.message : undefined;
}

/** Stops and answers pass every other entry, and mean nothing once their run is over. */
export function isUrgent({ method }: Intent): boolean {
  return method === "run/stop" || method === "run/input";
}

/** An outbox entry, as far as it is read here. */
type Entry = { readonly command: object; readonly state: string; readonly localMeta: unknown };

export const intentOf = ({ command }: Entry) => command as Intent;
export const metaOf = ({ localMeta }: Entry) => (localMeta ?? {}) as IntentMeta;
export const messageIn = (entry: Entry) => messageOf(intentOf(entry));
export const isCreation = (entry: Entry) => intentOf(entry).method === "thread/create";

export function blocksLater(entry: Entry): boolean {
  return entry.state === "held" && metaOf(entry).problem?.code === "outcome-unknown";
}

/** Later messages pass a held one, unless its outcome is unknown. Stops and answers pass everything. */
export function canOvertake(entry: Entry, ahead: Entry): boolean {
  return isUrgent(intentOf(entry)) || (ahead.state === "held" && !blocksLater(ahead));
}
