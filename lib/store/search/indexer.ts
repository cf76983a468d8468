import { type Database, get, getAll, type Reading, type Writing } from "../database.ts";
import { SEALED_STORES, type SearchDocument, type Segment, type TextFacts, type TextKey } from "../schema.ts";
import { buildPages, joinTerms, SEGMENT_SIZE, segmentOf } from "./pages.ts";
import { readText, SOURCE_STORES } from "./source.ts";
import { termsOf } from "./terms.ts";

export const INDEX_STORES = ["unindexed", "documents", "segments"] as const;
/** Small, since every other write waits for a batch. */
const BATCH = 32;
/** Every query scans these one by one. */
const MAX_UNSEALED = 128;

/** Indexes a batch of the texts that changed, and tells whether there were any. */
export async function indexBatch(database: Database): Promise<boolean> {
  if (!(await database.read(["unindexed"], (tx) => tx.objectStore("unindexed").getKey(IDBKeyRange.lowerBound([]))))) {
    return false;
  }
  await database.writeRelaxed([...INDEX_STORES, ...SOURCE_STORES], async (tx) => {
    const queue = tx.objectStore("unindexed");
    const [keys, facts] = await Promise.all([
      queue.getAllKeys(null, BATCH),
      getAll(tx, "unindexed", undefined, { count: BATCH }),
    ]);
    if (keys.length === 0) return;
    const replaced = await Promise.all(keys.map((key, i) => indexText(tx, key, facts[i] as TextFacts)));
    await removeDocuments(tx, replaced.flat());
    await queue.delete(IDBKeyRange.upperBound(keys.at(-1)));
  });
  return true;
}

/** Returns the numbers of the documents that are now out of date. A sealed one cannot be changed, only replaced. */
async function indexText(tx: Writing, key: TextKey, facts: TextFacts): Promise<number[]> {
  const documents = tx.objectStore("documents");
  const [text, old] = await Promise.all([readText(tx, key, facts), documents.index("key").get(key)]);
  const document = { ...facts, key, terms: joinTerms(termsOf(text)) };
  if (old?.terms === document.terms) return [];
  if (old && document.terms && old.number >= firstUnsealed(await get(tx, "segments", segmentOf(old.number)))) {
    await documents.put({ ...document, number: old.number });
    return [];
  }
  if (document.terms) await documents.add(document as SearchDocument);
  return old ? [old.number] : [];
}

async function removeDocuments(tx: Writing, numbers: readonly number[]): Promise<void> {
  const strike = async (number: number) => {
    const segment = await get(tx, "segments", number);
    if (!segment) return;
    for (const gone of numbers) if (segmentOf(gone) === number) segment.at[gone % SEGMENT_SIZE] = Number.NaN;
    await tx.objectStore("segments").put({ ...segment, stale: 1 });
  };
  await Promise.all(numbers.map((number) => tx.objectStore("documents").delete(number)));
  await Promise.all([...new Set(numbers.map(segmentOf))].map(strike));
}

/** Makes these texts unfindable at once. Their words leave the pages when the segments are next sealed. */
export async function unindex(tx: Writing, texts: IDBKeyRange): Promise<void> {
  await tx.objectStore("unindexed").delete(texts);
  await removeDocuments(tx, await tx.objectStore("documents").index("key").getAllKeys(texts));
}

/** The lowest document number that no segment covers. */
export function firstUnsealed(last: Segment | undefined): number {
  return last ? last.number * SEGMENT_SIZE + last.at.length : 0;
}

async function lastSegment(tx: Reading): Promise<Segment | undefined> {
  const last = await tx.objectStore("segments").openKeyCursor(null, "prev");
  return last ? get(tx, "segments", last.key) : undefined;
}

async function dueSegment(tx: Reading): Promise<number | undefined> {
  const range = IDBKeyRange.lowerBound(firstUnsealed(await lastSegment(tx)));
  const [first, ...rest] = await tx.objectStore("documents").getAllKeys(range, MAX_UNSEALED + 1);
  if (first !== undefined && rest.length === MAX_UNSEALED) return segmentOf(first);
  return tx.objectStore("segments").index("stale").getKey(1);
}

/** Writes the pages of a segment that has grown or gone stale, and tells whether there was one. */
export function sealSegment(database: Database): Promise<boolean> {
  return database.writeRelaxed(["documents", ...SEALED_STORES], async (tx) => {
    const number = await dueSegment(tx);
    if (number === undefined) return false;
    const first = number * SEGMENT_SIZE;
    const documents = await getAll(tx, "documents", IDBKeyRange.bound(first, first + SEGMENT_SIZE - 1));
    const size = (documents.at(-1)?.number ?? first - 1) - first + 1;
    const segment = { number, at: new Float64Array(size), seq: new Uint32Array(size) };
    for (const document of documents) {
      segment.at[document.number - first] = document.at;
      segment.seq[document.number - first] = document.seq;
    }
    const pages = tx.objectStore("pages");
    await Promise.all([
      tx.objectStore("segments").put(segment),
      ...buildPages(documents).map((page, bucket) =>
        page ? pages.put({ segment: number, page }, [bucket, number]) : pages.delete([bucket, number]),
      ),
    ]);
    return true;
  });
}
