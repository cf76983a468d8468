import { anyChange } from "../../io/signals.ts";
import type { ThreadToOpen } from "../../model/backend.ts";
import { isCreation, messageIn } from "../../model/intent.ts";
import { ProblemError } from "../../model/problem.ts";
import type { ThreadSetup } from "../../model/thread.ts";
import type { OutboxEntry } from "../../outbox/entry.ts";
import type { Outbox } from "../../outbox/outbox.ts";
import { AppwireError, hubProblem } from "../error.ts";
import type { Creator, Survey } from "./creator.ts";
import type { Hub } from "./hub.ts";
import { hubMetaOf } from "./plan.ts";

export const creationIn = (outbox: Outbox): OutboxEntry | undefined => outbox.entries.find(isCreation);

/** Carries out a thread's `thread/create` entry, and returns the session's ref unless `signal` ends first. */
export async function createSession(
  hub: Hub,
  creator: Creator,
  { outbox, adopt }: ThreadToOpen<Outbox>,
  signal: AbortSignal,
): Promise<string | undefined> {
  const isWanted = () => {
    const entry = creationIn(outbox);
    return entry && hub.dialect && outbox.entries.some(({ state }) => state !== "held") ? entry : undefined;
  };
  const restamp = (id: string, localMeta: object, survey?: Survey) =>
    outbox.transact((draft) => {
      signal.throwIfAborted();
      draft.unstamp(id, { held: false, localMeta });
      draft.stamp(id, survey && { method: "thread/start", params: [survey] });
    });

  let created: string | undefined;
  for (let failures = 0; !signal.aborted;) {
    const creation = creationIn(outbox);
    // The link before this one may have had the write that settles it under way.
    if (!creation && created) return created;
    created = creation && hubMetaOf(creation).created;
    const entry = isWanted();
    if (!entry) {
      await anyChange([outbox, hub.link], signal);
      continue;
    }
    try {
      const setup = entry.command.params[0] as ThreadSetup;
      const earlier = entry.stamp?.wire.method === "thread/start" ? (entry.stamp.wire.params[0] as Survey) : undefined;
      const ref = created ?? (await creator.create(setup, earlier, (survey) => restamp(entry.id, {}, survey)));
      await restamp(entry.id, { created: ref });
      await adopt(ref);
      signal.throwIfAborted();
      await outbox.settle(entry.id);
      return ref;
    } catch (error) {
      const isRefusal =
        error instanceof ProblemError
          ? error.problem.code !== "storage-full"
          : error instanceof AppwireError && error.data.retryDisposition !== "automatic";
      const isHeld = isRefusal && !signal.aborted && (await holdAll(outbox, error));
      if (!isHeld) await hub.pause(++failures, signal);
    }
  }
  return undefined;
}

/** The user sees only messages, so they carry the reason. Releasing one tries again. */
function holdAll(outbox: Outbox, error: unknown): Promise<boolean> {
  const problem = hubProblem(error);
  return outbox
    .transact((draft) => {
      for (const entry of draft.entries()) {
        if (!isCreation(entry) && !messageIn(entry)) draft.settle(entry.id);
        else if (entry.state !== "held")
          draft.unstamp(entry.id, { held: true, localMeta: { ...hubMetaOf(entry), problem } });
      }
    })
    .then(
      () => true,
      () => false,
    );
}
