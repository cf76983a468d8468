import { intentOf, messageIn } from "../../model/intent.ts";
import type { Problem } from "../../model/problem.ts";
import type { OutboxEntry } from "../../outbox/entry.ts";
import { instanceOf } from "../thread/summary.ts";
import { type HubMeta, hubMetaOf, isMoot, type Mutation } from "./plan.ts";
import { isDead } from "./run.ts";
import type { Session, Snapshot } from "./session.ts";

export type Fate =
  /** It has arrived, or no longer means anything. A `problem` is shown on the thread. */
  { readonly type: "drop"; readonly problem?: Problem } | { readonly type: "hold"; readonly localMeta: HubMeta };

export const DONE: Fate = { type: "drop" };

/** Only a message can be held. Of anything else the user is told, and can ask again. */
export function refusal(entry: OutboxEntry, problem: Problem, meta: HubMeta = {}): Fate {
  if (!messageIn(entry)) return { type: "drop", problem };
  return { type: "hold", localMeta: { instanceId: hubMetaOf(entry).instanceId, ...meta, problem } };
}

/** `uncertain` is what was sent for the entry and may have arrived. */
export function fateOf(
  entry: OutboxEntry,
  session: Session,
  snapshot: Snapshot,
  uncertain?: Mutation,
): Fate | undefined {
  const intent = intentOf(entry);
  const { instanceId, mayResume } = hubMetaOf(entry);
  if (session.shows(entry.id) || isMoot(intent, { snapshot, waiting: session.waiting })) return DONE;

  const aimedAt = (entry.stamp?.wire as Mutation | undefined)?.params[0].expectedInstanceId ?? instanceId;
  if (aimedAt && !session.isInstance(aimedAt)) {
    // Releasing it is then the user's word that it is meant for the new instance.
    const held = refusal(entry, { code: "session-cleared" }, { instanceId: instanceOf(snapshot.thread) });
    return held.type === "hold" ? held : DONE;
  }
  if (snapshot.thread.status.type === "restartRequired")
    return refusal(entry, { code: "agent-outdated" }, { uncertain });
  if (!isDead(snapshot) || mayResume || intent.method === "run/continue") return undefined;
  return refusal(entry, { code: "resume-needed" }, { mayResume: true, uncertain });
}
