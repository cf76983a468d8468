/**
 * Documents are numbered as they are indexed, and each run of `SEGMENT_SIZE` is sealed, several times as it fills,
 * into a segment: an inverted index, cut into `BUCKETS` pages by the start of the term. A query reads one page a term
 * from each segment, and scans the few documents that are not sealed yet. This writes about a row for each message,
 * where a multi-entry index would write one for each word.
 *
 * A page is one string, since IndexedDB reads nothing faster: for each term a newline, the term, a tab, and a
 * character for each document that has it.
 */
import type { QueryTerm } from "./terms.ts";

export const SEGMENT_SIZE = 1024;
const BUCKETS = 128;
/** Keeps a document's character clear of the separators. */
const FIRST_CHARACTER = 32;

export const segmentOf = (document: number): number => Math.floor(document / SEGMENT_SIZE);

export function bucketOf(term: string): number {
  return (term.charCodeAt(0) * 31 + (term.charCodeAt(1) || 0)) % BUCKETS;
}

/** A document's own terms are kept in the same form, with no characters after the tabs. */
export function joinTerms(terms: readonly string[]): string {
  return terms.map((term) => `\n${term}\t`).join("");
}

/** What stands for the term in a page, and in a document's terms. */
export function needleOf({ text, prefix }: QueryTerm): string {
  return prefix ? `\n${text}` : `\n${text}\t`;
}

export function buildPages(documents: readonly { number: number; terms: string }[]): string[] {
  const postings = new Map<string, string>();
  for (const { number, terms } of documents) {
    const character = String.fromCharCode(FIRST_CHARACTER + (number % SEGMENT_SIZE));
    for (const term of terms.slice(1, -1).split("\t\n")) postings.set(term, (postings.get(term) ?? "") + character);
  }
  const pages = new Array<string>(BUCKETS).fill("");
  for (const [term, characters] of postings) pages[bucketOf(term)] += `\n${term}\t${characters}`;
  return pages;
}

/** The offsets of the documents that have a term, in each of these pages. */
export function matchPages(lookups: readonly { page: string; needle: string }[]): number[] {
  const matched = new Uint8Array(SEGMENT_SIZE);
  const offsets: number[] = [];
  lookups.forEach(({ page, needle }, round) => {
    for (let at = page.indexOf(needle); at >= 0; at = page.indexOf(needle, at)) {
      for (at = page.indexOf("\t", at) + 1; page.charCodeAt(at) >= FIRST_CHARACTER; at++) {
        const offset = page.charCodeAt(at) - FIRST_CHARACTER;
        if (matched[offset] !== round) continue;
        matched[offset] = round + 1;
        if (round === lookups.length - 1) offsets.push(offset);
      }
    }
  });
  return offsets;
}
