/** Scripts that are written without spaces, or that glue particles to their words. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー`;
const RUN = new RegExp(String.raw`([${UNSPACED}]+)|[[\p{L}\p{N}\p{M}]--[${UNSPACED}]]+`, "gv");
/** Accents, and the vowel points of Hebrew and Arabic. Other marks, such as Devanagari's vowels, are letters. */
const ACCENTS = /[\u0300-\u036f]|[\u0591-\u05bd]|[\u064b-\u0652]|[\ufe00-\ufe0f]/g;
/** Letters that no normal form takes apart, but that people type without their stroke. */
const PLAIN: Readonly<Record<string, string>> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };
const STROKED = new RegExp(`[${Object.keys(PLAIN).join("")}]`, "g");
const MAX_TERM_CHARS = 40;

export function fold(text: string): string {
  const bare = text.normalize("NFKD").toLowerCase().replace(ACCENTS, "");
  return bare.replace(STROKED, (letter) => PLAIN[letter] ?? letter).normalize("NFC");
}

/** Words, and for an unspaced script each pair of neighbouring characters. `lone` also gives a run's last alone. */
function split(text: string, lone: boolean): string[] {
  const terms: string[] = [];
  for (const [run, unspaced] of fold(text).matchAll(RUN)) {
    if (!unspaced) {
      terms.push(run.slice(0, MAX_TERM_CHARS));
      continue;
    }
    const characters = [...run];
    const count = lone ? characters.length : Math.max(1, characters.length - 1);
    for (let i = 0; i < count; i++) terms.push(characters.slice(i, i + 2).join(""));
  }
  return terms;
}

function initialOf(term: string): string {
  return String.fromCodePoint(term.codePointAt(0) ?? 0);
}

/** What a text is found by. Each word's initial is a term too, so a one-letter prefix is a single look-up. */
export function termsOf(text: string): string[] {
  const words = split(text, true);
  return [...new Set([...words, ...words.map(initialOf)])];
}

export type QueryTerm = { readonly text: string; readonly prefix: boolean };

const MAX_QUERY_CHARS = 1000;
const MAX_QUERY_TERMS = 12;

/** A text matches if it has every term. The last may still be being typed, so it is a prefix. */
export function parseQuery(query: string): QueryTerm[] {
  return split(query.slice(0, MAX_QUERY_CHARS), false)
    .map((text, i, all) => ({ text, prefix: i === all.length - 1 && text !== initialOf(text) }))
    .slice(0, MAX_QUERY_TERMS);
}
