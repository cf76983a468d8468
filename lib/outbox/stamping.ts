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
  const isFree = (entry: OutboxEntry) => {
    const { commands } = draft.lane(protocol);
    const isBlocked = (ahead: OutboxEntry) => !canOvertake?.(entry, ahead);
    // From the back: the nearest is the likeliest to block, which keeps a long queue linear.
    if (passed.findLast(isBlocked)) return false;
    return commands.length < maxInFlight || !commands.some((stamp) => isBlocked(draft.entryOf(protocol, stamp)));
  };

  for (;;) {
    const stored = draft.lane(protocol).outbox?.[passed.length];
    if (!stored || (passed.length > 0 && !canOvertake)) return;
    const entry = draft.entryOf(protocol, stored);
    const step: Preparation = stored.held || !isFree(entry) ? WAIT : (prepare?.(entry) ?? SEND);
    if (step.type === "wait") passed.push(entry);
    else if (step.type === "send") draft.stamp(entry.id, step.command);
    else if (step.type === "drop") draft.remove(entry.id);
    else draft.update(entry.id, () => ({ held: true, localMeta: step.localMeta ?? entry.localMeta }));
  }
}

const WAIT = { type: "wait" } as const;
const SEND = { type: "send" } as const;
