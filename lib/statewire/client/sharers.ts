import type { Draft } from "../../outbox/draft.ts";
import type { Outbox } from "../../outbox/outbox.ts";
import type { SessionRecord } from "../../outbox/record.ts";
import { dropOutcomes } from "./ledger.ts";

/**
 * Follows the writes of the other sharers of an outbox, and takes over from each that closes. Its stamps keep their
 * numbers, so a frame of its own that still lands does no harm.
 */
export function followSharers(
  outbox: Outbox,
  persist: (apply: (draft: Draft) => void) => unknown,
  signal: AbortSignal,
): void {
  const { subscribe, owner, lock } = outbox.storage;
  if (!lock) return;
  if (!subscribe || !owner) throw new Error("statewire: a session storage with a lock needs subscribe and owner");
  const watched = new Set([owner.id]);
  const watch = () => {
    for (const sharer of sharersOf(outbox.record)) {
      if (watched.has(sharer)) continue;
      watched.add(sharer);
      const succeed = async () => {
        if (!signal.aborted) await persist((draft) => takeOver(draft, sharer, owner.id));
        watched.delete(sharer);
      };
      // It rejects when `signal` ends the wait.
      owner.whenGone(sharer, signal).then(succeed, () => watched.delete(sharer));
    }
  };
  const subscriptions = [outbox.subscribe(watch), subscribe.call(outbox.storage, () => persist(() => {}))];
  signal.addEventListener("abort", () => {
    for (const unsubscribe of subscriptions) unsubscribe();
  });
  watch();
}

function sharersOf({ lanes }: SessionRecord): string[] {
  return Object.values(lanes).flatMap(({ commands, outcomes = [] }) => [
    ...commands.flatMap(({ owner }) => owner ?? []),
    ...outcomes.map(({ by }) => by),
  ]);
}

function takeOver(draft: Draft, gone: string, heir: string): void {
  dropOutcomes(draft, gone);
  for (const protocol of draft.protocols) {
    const { commands } = draft.lane(protocol);
    if (!commands.some(({ owner }) => owner === gone)) continue;
    draft.patchLane(protocol, {
      commands: commands.map((stamp) => (stamp.owner === gone ? { ...stamp, owner: heir } : stamp)),
    });
  }
}
