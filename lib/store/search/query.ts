import type { SearchHit } from "../../model/view.ts";
import { get, getAll, type Reading } from "../database.ts";
import { startingWith } from "../ranges.ts";
import type { Age } from "../schema.ts";
import { openSegment } from "./indexer.ts";
import { bucketOf, matchPages, needleOf, SEGMENT_SIZE } from "./pages.ts";
import { titleOf } from "./queue.ts";
import { snippetOf } from "./snippet.ts";
import { readText, SOURCE_STORES } from "./source.ts";
import type { QueryTerm } from "./terms.ts";

export const QUERY_STORES = ["documents", "segments", "pages", ...SOURCE_STORES] as const;

type Match = Age & { readonly document: number };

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

export async function runQuery(tx: Reading, query: readonly QueryTerm[], limit: number): Promise<SearchHit[]> {
  const newest = new Newest(limit);
  await Promise.all([scanUnsealed(tx, query, newest), searchSegments(tx, query, newest)]);
  const hits = await Promise.all(newest.matches.map(({ document }) => hitOf(tx, document, query)));
  return hits.filter((hit) => hit !== undefined);
}

async function scanUnsealed(tx: Reading, query: readonly QueryTerm[], newest: Newest): Promise<void> {
  const range = IDBKeyRange.lowerBound((await openSegment(tx)) * SEGMENT_SIZE);
  const [numbers, documents] = await Promise.all([
    tx.objectStore("documents").getAllKeys(range),
    getAll(tx, "documents", range),
  ]);
  const needles = query.map(needleOf);
  documents.forEach(({ terms, at, seq }, i) => {
    if (needles.every((needle) => terms.includes(needle))) newest.offer(numbers[i] as number, at, seq);
  });
}

async function readBucket(tx: Reading, term: QueryTerm) {
  const range = startingWith(bucketOf(term.text));
  const [keys, pages] = await Promise.all([tx.objectStore("pages").getAllKeys(range), getAll(tx, "pages", range)]);
  return { needle: needleOf(term), pages: new Map(keys.map(([, segment], i) => [segment, pages[i]])) };
}

async function searchSegments(tx: Reading, query: readonly QueryTerm[], newest: Newest): Promise<void> {
  const buckets = await Promise.all(query.map((term) => readBucket(tx, term)));
  const searchSegment = async (number: number) => {
    const offsets = matchPages(buckets.map(({ needle, pages }) => ({ needle, page: pages.get(number) ?? "" })));
    const segment = offsets.length > 0 && (await get(tx, "segments", number));
    if (!segment) return;
    const first = number * SEGMENT_SIZE;
    const range = IDBKeyRange.bound(first, first + SEGMENT_SIZE - 1);
    const alive = segment.stale && new Set(await tx.objectStore("documents").getAllKeys(range));
    for (const offset of offsets.reverse()) {
      if (alive && !alive.has(first + offset)) continue;
      newest.offer(first + offset, segment.at[offset] ?? 0, segment.seq[offset] ?? 0);
    }
  };
  // The last segments mostly hold the newest matches, after which the others cost one comparison each.
  await Promise.all([...(buckets[0]?.pages.keys() ?? [])].reverse().map(searchSegment));
}

async function hitOf(tx: Reading, number: number, query: readonly QueryTerm[]): Promise<SearchHit | undefined> {
  const document = await get(tx, "documents", number);
  if (!document) return undefined;
  const [thread, ns, messageId] = document.key;
  const [text, listed] = await Promise.all([readText(tx, document.key), get(tx, "threads", thread)]);
  if (!text || listed?.row.deleted) return undefined;
  const title = titleOf(listed?.row);
  return ns === "" ? { thread, title } : { thread, title, messageId, snippet: snippetOf(text, query) };
}
