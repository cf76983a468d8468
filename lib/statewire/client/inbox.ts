import type { Draft } from "../../outbox/draft.ts";
import type { CommandUpdate } from "../../outbox/record.ts";
import type { Dispatcher } from "./dispatcher.ts";
import { updateOf } from "./updates.ts";

export function acknowledge(draft: Draft, id: string): void {
  for (const protocol of draft.protocols) {
    const { inbox = [] } = draft.lane(protocol);
    const kept = inbox.filter((settled) => settled.id !== id);
    if (kept.length < inbox.length) draft.patchLane(protocol, { inbox: kept });
  }
}

/**
 * Hands each stored settled update to `handle`, at least once, in order and in one sharer at a time. If `handle`
 * throws, that update and those after it are left for the next mount.
 */
export function deliverInbox(
  dispatcher: Dispatcher,
  handle: (update: CommandUpdate) => unknown,
  signal: AbortSignal,
): void {
  const { outbox } = dispatcher.ledger;
  const { storage } = outbox;
  let state: "waiting" | "delivering" | "halted" = "waiting";

  const oldest = () => {
    for (const [protocol, { inbox }] of Object.entries(outbox.record.lanes)) {
      if (inbox?.[0]) return { id: inbox[0].id, update: updateOf(protocol, inbox[0], "settled") };
    }
    return undefined;
  };

  /** False if the storage failed. */
  const deliverAll = async () => {
    // The sharer that had the lock may have delivered them.
    if (!(await dispatcher.persist(() => {}))) return false;
    for (let next = oldest(); next && !signal.aborted; next = oldest()) {
      const { id, update } = next;
      await handle(update);
      if (!(await dispatcher.persist((draft) => acknowledge(draft, id)))) return false;
    }
    return true;
  };

  const check = async (): Promise<void> => {
    if (state !== "waiting" || signal.aborted || !oldest()) return;
    state = "delivering";
    try {
      const isStored = await (storage.notifyLock ? storage.notifyLock(deliverAll) : deliverAll());
      state = "waiting";
      // One may have come while the lock was being given back.
      if (isStored) void check();
    } catch (error) {
      state = "halted";
      console.error("statewire: a settled update was not delivered, and waits for the next mount", error);
    }
  };

  signal.addEventListener("abort", outbox.subscribe(check));
  void check();
}
