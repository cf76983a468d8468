import { type Database, get, getAll, type Reading, type Writing } from "../database.ts";
import type { Age, TextKey } from "../schema.ts";
import { buildPages, joinTerms, SEGMENT_SIZE, segmentOf } from "./pages.ts";
import { readText, SOURCE_STORES } from "./source.ts";
import { termsOf } from "./terms.ts";

export const INDEX_STORES = ["unindexed", "documents", "segments"] as const;
/** Small, since a batch keeps the messages from being written. */
const BATCH = 64;

/** Indexes a batch of the texts that changed, and tells whether there were any. */
export async function indexBatch(database: Database): Promise<boolean> {
  if (!(await database.read(["unindexed"], (tx) => tx.objectStore("unindexed").getKey(IDBKeyRange.lowerBound([]))))) {
    return false;
  }
  await database.writeRelaxed([...INDEX_STORES, ...SOURCE_STORES], async (tx) => {
    const queue = tx.objectStore("unindexed");
    const [keys, ages] = await Promise.all([queue.getAllKeys(null, BATCH), queue.getAll(null, BATCH)]);
    if (keys.length === 0) return;
    await Promise.all(keys.map((key, i) => indexText(tx, key, ages[i] as Age)));
    await queue.delete(IDBKeyRange.upperBound(keys.at(-1)));
  });
  return true;
}

async function indexText(tx: Writing, key: TextKey, { at, seq }: Age): Promise<void> {
  const documents = tx.objectStore("documents");
  const [text, number] = await Promise.all([readText(tx, key), documents.index("key").getKey(key)]);
  const terms = joinTerms(termsOf(text));
  if (number !== undefined) {
    if ((await get(tx, "documents", number))?.terms === terms) return;
    if (terms && !(await get(tx, "segments", segmentOf(number)))) {
      await documents.put({ key, at, seq, terms }, number);
      return;
    }
    await removeDocuments(tx, [number]);
  }
  if (terms) await documents.add({ key, at, seq, terms });
}

async function removeDocuments(tx: Writing, numbers: readonly number[]): Promise<void> {
  const markStale = async (number: number) => {
    const segment = await get(tx, "segments", number);
    if (segment && !segment.stale) await tx.objectStore("segments").put({ ...segment, stale: 1 }, number);
  };
  await Promise.all([
    ...numbers.map((number) => tx.objectStore("documents").delete(number)),
    ...[...new Set(numbers.map(segmentOf))].map(markStale),
  ]);
}

/** Makes these texts unfindable at once. Their words leave the pages when the segments are next sealed. */
export async function unindex(tx: Writing, texts: IDBKeyRange): Promise<void> {
  await tx.objectStore("unindexed").delete(texts);
  await removeDocuments(tx, await tx.objectStore("documents").index("key").getAllKeys(texts));
}

/** The number of the segment after the last sealed one. */
export async function openSegment(tx: Reading): Promise<number> {
  const last = await tx.objectStore("segments").openKeyCursor(null, "prev");
  return last ? last.key + 1 : 0;
}

async function dueSegment(tx: Reading): Promise<number | undefined> {
  const open = await openSegment(tx);
  const full = await tx.objectStore("documents").getKey(IDBKeyRange.lowerBound((open + 1) * SEGMENT_SIZE));
  return full === undefined ? tx.objectStore("segments").index("stale").getKey(1) : open;
}

/** Writes the pages of a segment that has filled up or gone stale, and tells whether there was one. */
export function sealSegment(database: Database): Promise<boolean> {
  return database.writeRelaxed(["documents", "segments", "pages"], async (tx) => {
    const number = await dueSegment(tx);
    if (number === undefined) return false;
    const first = number * SEGMENT_SIZE;
    const range = IDBKeyRange.bound(first, first + SEGMENT_SIZE - 1);
    const [numbers, rows] = await Promise.all([
      tx.objectStore("documents").getAllKeys(range),
      getAll(tx, "documents", range),
    ]);
    const documents = rows.map((row, i) => ({ ...row, offset: (numbers[i] as number) - first }));
    const size = (documents.at(-1)?.offset ?? -1) + 1;
    const segment = { at: new Float64Array(size), seq: new Float64Array(size) };
    for (const { offset, at, seq } of documents) {
      segment.at[offset] = at;
      segment.seq[offset] = seq;
    }
    const pages = tx.objectStore("pages");
    await Promise.all([
      tx.objectStore("segments").put(segment, number),
      ...buildPages(documents).map((page, bucket) =>
        page ? pages.put(page, [bucket, number]) : pages.delete([bucket, number]),
      ),
    ]);
    return true;
  });
}
