/** A session record as one row for the session and one for each entry. */
import { attachmentIdOf } from "../model/attachment.ts";
import type { UserMessage } from "../model/message.ts";
import type { ThreadKey } from "../model/thread.ts";
import type { OutboxCommand, SessionCommand, SessionLane, SessionRecord } from "../outbox/record.ts";
import type { EntryRow, SessionRow } from "./schema.ts";

type Entry = EntryRow["entry"];

const isStamp = (entry: Entry): entry is SessionCommand => "seq" in entry;

export function sessionRowOf({ clientId, lanes }: SessionRecord, revision: string): SessionRow {
  const bare = Object.entries(lanes).map(([name, { commands: _commands, outbox: _outbox, ...lane }]) => [name, lane]);
  return { revision, clientId, lanes: Object.fromEntries(bare) };
}

export function recordOf(session: Omit<SessionRow, "revision">, rows: readonly EntryRow[]): SessionRecord {
  const laneOf = (name: string): SessionLane => {
    const entries = rows.filter(({ lane }) => lane === name).map(({ entry }) => entry);
    const commands = entries.filter(isStamp).sort((a, b) => a.seq - b.seq);
    const outbox: OutboxCommand[] = entries.filter((entry) => !isStamp(entry)).sort((a, b) => a.rank - b.rank);
    return { nextSeq: (commands.at(-1)?.seq ?? 0) + 1, ...session.lanes[name], commands, outbox };
  };
  const names = new Set([...Object.keys(session.lanes), ...rows.map(({ lane }) => lane)]);
  return { clientId: session.clientId, lanes: Object.fromEntries([...names].map((name) => [name, laneOf(name)])) };
}

function rowOf(thread: ThreadKey, lane: string, entry: Entry): EntryRow {
  const [params] = entry.params as readonly ({ message?: Partial<UserMessage> } | null)[];
  const attachments = (params?.message?.parts ?? []).flatMap((part) =>
    part.type === "file" ? (attachmentIdOf(part.url) ?? []) : [],
  );
  return { thread, lane, entry, attachments };
}

/** The two lists without what they share at their start and end, which is nearly all after one verb. */
function differing(before: readonly Entry[] = [], after: readonly Entry[] = []): [Entry[], Entry[]] {
  if (before === after) return [[], []];
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (head + tail < most && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
  const [old, fresh] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  const [oldSet, freshSet] = [new Set(old), new Set(fresh)];
  return [old.filter((entry) => !freshSet.has(entry)), fresh.filter((entry) => !oldSet.has(entry))];
}

/** The rows that a write replaces or deletes, and those that it puts. */
export function changedRows(thread: ThreadKey, before: SessionRecord | null, after: SessionRecord) {
  const changes = { old: [] as EntryRow[], fresh: [] as EntryRow[] };
  for (const lane of new Set([...Object.keys(before?.lanes ?? {}), ...Object.keys(after.lanes)])) {
    for (const list of ["commands", "outbox"] as const) {
      const [old, fresh] = differing(before?.lanes[lane]?.[list], after.lanes[lane]?.[list]);
      for (const entry of old) changes.old.push(rowOf(thread, lane, entry));
      for (const entry of fresh) changes.fresh.push(rowOf(thread, lane, entry));
    }
  }
  return changes;
}
