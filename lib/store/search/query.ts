import type { SearchHit } from "../../model/view.ts";
import { get, getAll, type Reading } from "../database.ts";
import { startingWith } from "../ranges.ts";
import type { SearchDocument, Segment } from "../schema.ts";
import { listedTitleOf } from "../thread-row.ts";
import { firstUnsealed } from "./indexer.ts";
import { bucketOf, matchPages, needleOf, SEGMENT_SIZE } from "./pages.ts";
import { snippetOf } from "./snippet.ts";
import { readText, SOURCE_STORES } from "./source.ts";
import type { QueryTerm } from "./terms.ts";

export const QUERY_STORES = ["documents", "segments", "pages", ...SOURCE_STORES] as const;

/** A term's page in each segment. */
type Bucket = { readonly needle: string; readonly pages: ReadonlyMap<number, string> };

type Match = { readonly document: number; readonly at: number; readonly seq: number };

/** Keeps the newest of what it is offered, so that a word that every message has needs no sort of them all. */
class Newest {
  readonly matches: Match[] = [];
  readonly #limit: number;

  constructor(limit: number) {
    this.#limit = limit;
  }

  offer(document: number, at: number, seq: number): void {
    let place = this.matches.length;
    for (; place > 0; place--) {
      const ahead = this.matches[place - 1] as Match;
      if (ahead.at > at || (ahead.at === at && ahead.seq >= seq)) break;
    }
    if (place === this.#limit) return;
    this.matches.splice(place, 0, { document, at, seq });
    this.matches.length = Math.min(this.matches.length, this.#limit);
  }
}

/** A request to IndexedDB costs far more than a row does, so each step asks for all that it needs at once. */
export async function runQuery(tx: Reading, query: readonly QueryTerm[], limit: number): Promise<SearchHit[]> {
  const newest = new Newest(limit);
  const [segments, ...buckets] = await Promise.all([
    getAll(tx, "segments"),
    ...query.map((term) => readBucket(tx, term)),
  ]);
  // The last documents are mostly the newest, after which each of the others costs one comparison.
  await scanUnsealed(tx, firstUnsealed(segments.at(-1)), query, newest);
  for (const segment of segments.reverse()) searchSegment(segment, buckets, newest);
  const found = await Promise.all(newest.matches.map(({ document }) => get(tx, "documents", document)));
  return hitsOf(
    tx,
    found.flatMap((document) => document ?? []),
    query,
  );
}

async function scanUnsealed(tx: Reading, first: number, query: readonly QueryTerm[], newest: Newest): Promise<void> {
  const documents = await getAll(tx, "documents", IDBKeyRange.lowerBound(first));
  const needles = query.map(needleOf);
  for (const { number, terms, at, seq } of documents.reverse()) {
    if (needles.every((needle) => terms.includes(needle))) newest.offer(number, at, seq);
  }
}

async function readBucket(tx: Reading, term: QueryTerm): Promise<Bucket> {
  const pages = await getAll(tx, "pages", startingWith(bucketOf(term.text)));
  return { needle: needleOf(term), pages: new Map(pages.map(({ segment, page }) => [segment, page])) };
}

function searchSegment({ number, at, seq }: Segment, buckets: readonly Bucket[], newest: Newest): void {
  const offsets = matchPages(buckets.map(({ needle, pages }) => ({ needle, page: pages.get(number) ?? "" })));
  for (const offset of offsets.reverse()) {
    const time = at[offset] as number;
    if (!Number.isNaN(time)) newest.offer(number * SEGMENT_SIZE + offset, time, seq[offset] as number);
  }
}

async function hitsOf(tx: Reading, documents: readonly SearchDocument[], query: readonly QueryTerm[]) {
  const threads = [...new Set(documents.map(({ key: [thread] }) => thread))];
  const [listed, texts] = await Promise.all([
    Promise.all(threads.map((thread) => get(tx, "threads", thread))),
    Promise.all(documents.map((document) => (document.key[1] ? readText(tx, document.key, document) : ""))),
  ]);
  return documents.flatMap(({ key: [thread, ns, messageId] }, i): SearchHit[] => {
    const row = listed[threads.indexOf(thread)]?.row;
    const [title, text] = [listedTitleOf(row), texts[i]];
    if (ns === "") return title ? [{ thread, title }] : [];
    return text && !row?.deleted ? [{ thread, title, messageId, snippet: snippetOf(text, query) }] : [];
  });
}
