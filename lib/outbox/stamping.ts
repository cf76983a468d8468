import type { Draft } from "./draft.ts";
import type { CanOvertake, OutboxEntry } from "./entry.ts";
import type { Command } from "./record.ts";

/** What a sender makes of an entry whose turn has come. */
export type Preparation =
  /** Stamp it. `command` is frozen beside the entry, and sent in place of its own. */
  | { readonly type: "send"; readonly command?: Command }
  /** Not yet. It is asked again on every write, and blocks what cannot overtake it. */
  | { readonly type: "wait" }
  | { readonly type: "hold"; readonly localMeta?: unknown }
  | { readonly type: "drop" };

export type StampRules = {
  /** Without it, a held or waiting entry blocks every later one. */
  readonly canOvertake?: CanOvertake;
  /** With this many stamps unsettled, an entry goes only if it can overtake all of them too. */
  readonly maxInFlight?: number;
  /** Must have no effects: the write may fail, and the entry is then prepared again. */
  readonly prepare?: (entry: OutboxEntry) => Preparation;
};

/** Stamps, in order, every entry of a lane that has nothing before it which it may not overtake. */
export function stampReady(draft: Draft, protocol: string, rules: StampRules = {}): void {
  const { canOvertake, maxInFlight = Number.POSITIVE_INFINITY, prepare } = rules;
  const passed: OutboxEntry[] = [];
  let lane = draft.lane(protocol);
  for (let stored = lane.outbox?.[0]; stored; stored = lane.outbox?.[passed.length]) {
    const entry = draft.entryOf(protocol, stored);
    const isFree =
      !stored.held &&
      overtakesAll(entry, passed, canOvertake) &&
      (lane.commands.length < maxInFlight ||
        overtakesAll(
          entry,
          lane.commands.map((stamp) => draft.entryOf(protocol, stamp)),
          canOvertake,
        ));
    const step: Preparation = isFree ? (prepare?.(entry) ?? SEND) : WAIT;
    if (step.type === "wait") {
      if (!canOvertake) return;
      passed.push(entry);
      continue;
    }
    if (step.type === "send") draft.stamp(entry.id, step.command);
    else if (step.type === "drop") draft.remove(entry.id);
    else draft.update(entry.id, () => ({ held: true, localMeta: step.localMeta ?? entry.localMeta }));
    lane = draft.lane(protocol);
  }
}

/** From the back: the nearest is the likeliest to block, so a long queue costs one question an entry. */
function overtakesAll(entry: OutboxEntry, ahead: readonly OutboxEntry[], canOvertake?: CanOvertake): boolean {
  for (let index = ahead.length - 1; index >= 0; index--) {
    if (!canOvertake?.(entry, ahead[index] as OutboxEntry)) return false;
  }
  return true;
}

const WAIT = { type: "wait" } as const;
const SEND = { type: "send" } as const;
