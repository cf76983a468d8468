import { fold, type QueryTerm } from "./terms.ts";

const LEAD_CHARS = 30;
const SNIPPET_CHARS = 140;

/** One line of the text, around the first place that has the query's longest term. */
export function snippetOf(text: string, query: readonly QueryTerm[]): string {
  const term = query.reduce((longest, { text }) => (text.length > longest.length ? text : longest), "");
  const folded = fold(text);
  const startOfWord = folded.search(new RegExp(String.raw`(?<![\p{L}\p{N}])${term}`, "u"));
  const at = unfoldedIndex(text, startOfWord >= 0 ? startOfWord : folded.indexOf(term));
  const start = Math.max(0, at - LEAD_CHARS);
  const [cutBefore, cutAfter] = [start > 0, start + SNIPPET_CHARS < text.length];
  const lead = text.slice(start, at).replace(cutBefore ? /^\S*\s/ : "", "");
  const line = (lead + text.slice(at, start + SNIPPET_CHARS)).replace(/\p{Cs}/gu, "").replace(/\s+/g, " ");
  return `${cutBefore ? "…" : ""}${line.trim()}${cutAfter ? "…" : ""}`;
}

/** Folding changes lengths. Halving the stretch that is left finds the place in linear time. */
function unfoldedIndex(text: string, foldedIndex: number): number {
  let [low, high, left] = [0, text.length, foldedIndex];
  while (left > 0 && high - low > 1) {
    const middle = (low + high) >> 1;
    const { length } = fold(text.slice(low, middle));
    if (length > left) high = middle;
    else [low, left] = [middle, left - length];
  }
  return low;
}
