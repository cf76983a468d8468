/**
 * The cache keeps each message with links to its neighbours on the branch where it was last seen, so a window is
 * read by following links, and ends where one is missing.
 */

import { textOf } from "../model/message.ts";
import { MAIN_NS, type MessageWindow, type ThreadKey, type WindowRequest } from "../model/thread.ts";
import { get, getAll, type Reading, type Writing } from "./database.ts";
import type { CachedRow } from "./schema.ts";
import { queueText } from "./search/queue.ts";

export type Place = { readonly thread: ThreadKey; readonly ns: string };
/** A message with what one window tells of its neighbours. */
type Seen = Omit<CachedRow, "order" | "bytes" | "at">;

function seenIn({ messages, more }: MessageWindow): Seen[] {
  return messages.map((message, i) => ({
    message,
    previous: messages[i - 1]?.id ?? (more.before ? (message.parentId ?? undefined) : null),
    next: messages[i + 1]?.id ?? (more.after ? undefined : null),
  }));
}

function getRow(tx: Reading, { thread, ns }: Place, id: string): Promise<CachedRow | undefined> {
  return get(tx, "cachedMessages", [thread, ns, id]);
}

type Find = (id: string) => Promise<CachedRow | undefined>;

/** Neighbours mostly have neighbouring numbers, so one request for that range spares a request for each. */
async function finderNear(tx: Reading, place: Place, seq: number, before: number, after: number): Promise<Find> {
  const range = IDBKeyRange.bound([place.thread, place.ns, seq - before], [place.thread, place.ns, seq + after]);
  const index = tx.objectStore("cachedMessages").index("order");
  const near = await getAll(tx, "cachedMessages", range, { index, count: before + after + 1 });
  const byId = new Map(near.map((row) => [row.message.id, row]));
  return async (id) => byId.get(id) ?? getRow(tx, place, id);
}

async function follow(find: Find, from: CachedRow, link: "previous" | "next", count: number) {
  const rows: CachedRow[] = [];
  const visited = new Set([from.message.id]);
  for (let id = from[link]; id && rows.length < count && !visited.has(id); id = rows.at(-1)?.[link]) {
    const row = await find(id);
    if (!row) break;
    visited.add(id);
    rows.push(row);
  }
  return rows;
}

export async function readWindow(
  tx: Reading,
  place: Place,
  anchorId: string,
  { at, before, after = 0 }: WindowRequest,
): Promise<MessageWindow | undefined> {
  const anchor = await getRow(tx, place, anchorId);
  if (!anchor) return undefined;
  const find = await finderNear(tx, place, anchor.message.seq, before, after);
  const above = await follow(find, anchor, "previous", before - 1);
  const below = await follow(find, anchor, "next", at === undefined ? 0 : after);
  const rows = [...above.reverse(), ...(before > 0 ? [anchor] : []), ...below];
  return {
    messages: rows.map(({ message }) => message),
    more: { before: rows[0]?.previous !== null, after: at !== undefined && (rows.at(-1) ?? anchor).next !== null },
  };
}

/** Stores what changed in a window, drops what the window shows to be gone, and returns the bytes gained. */
export async function writeRows(tx: Writing, place: Place, window: MessageWindow, at: number): Promise<number> {
  const seen = seenIn(window);
  const olds = await Promise.all(seen.map(({ message }) => getRow(tx, place, message.id)));
  const gains = await Promise.all(seen.map((one, i) => writeRow(tx, place, one, olds[i], at)));
  const present = new Set(window.messages.flatMap(({ id, siblings = [] }) => [id, ...siblings]));
  for (const [i, { message, next }] of seen.entries()) {
    const oldNext = olds[i]?.next;
    if (next !== undefined && oldNext) gains.push(-(await dropChain(tx, place, message.id, oldNext, present)));
  }
  return gains.reduce((sum, gain) => sum + gain, 0);
}

async function writeRow(tx: Writing, place: Place, seen: Seen, old: CachedRow | undefined, at: number) {
  const { message } = seen;
  const json = JSON.stringify(message);
  const row: CachedRow = {
    message,
    order: [place.thread, place.ns, message.seq],
    previous: seen.previous === undefined ? (old?.previous ?? undefined) : seen.previous,
    next: seen.next === undefined ? (old?.next ?? undefined) : seen.next,
    bytes: json.length,
    at: old?.at ?? at,
  };
  if (old && old.previous === row.previous && old.next === row.next && JSON.stringify(old.message) === json) return 0;
  await tx.objectStore("cachedMessages").put(row, [place.thread, place.ns, message.id]);
  if (place.ns === MAIN_NS && textOf(message) !== (old ? textOf(old.message) : "")) {
    await queueText(tx, [place.thread, place.ns, message.id], { at: row.at, seq: message.seq });
  }
  return row.bytes - (old?.bytes ?? 0);
}

/** Drops the messages that once followed `parentId`, up to one that the host still has. Returns their bytes. */
async function dropChain(tx: Writing, place: Place, parentId: string, firstId: string, present: ReadonlySet<string>) {
  let bytes = 0;
  for (let [previous, id]: [string, string | null | undefined] = [parentId, firstId]; id && !present.has(id);) {
    const row = await getRow(tx, place, id);
    if (row?.previous !== previous) break;
    await tx.objectStore("cachedMessages").delete([place.thread, place.ns, id]);
    await queueText(tx, [place.thread, place.ns, id], { at: row.at, seq: row.message.seq });
    bytes += row.bytes;
    [previous, id] = [id, row.next];
  }
  return bytes;
}

/** A message has no time of its own. It is no newer than its thread, nor than a cached message that follows it. */
export async function timeOf(tx: Reading, place: Place, { messages }: MessageWindow, threadAt: number) {
  const last = messages.at(-1);
  return (last && (await getRow(tx, place, last.id))?.at) ?? threadAt;
}
