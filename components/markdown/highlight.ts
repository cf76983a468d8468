import { type ParseOptions, SugarHigh, tokenize } from "sugar-high/core";
import { lang, languages } from "sugar-high/lang";

/** `kind` is empty for plain text. */
export type Span = { readonly kind: string; text: string };

export type Highlighted = {
  readonly spans: readonly Span[];
  /** The opener of a comment or string that goes on in the next piece. */
  readonly carry: string;
};

const MAX_PIECE_CHARS = 20_000;
const COLOURED = new Set(["keyword", "string", "comment", "class", "entity", "property"]);
const LONG_OPENER = /^(?:\/\*|<!--|"""|'''|`)/;
const DIFF_LINES: Readonly<Record<string, string>> = { "+": "added", "-": "removed", "@": "entity" };

function diffSpans(code: string): Span[] {
  return code.split(/^/m).map((text) => ({ kind: DIFF_LINES[text.charAt(0)] ?? "", text }));
}

function lex(code: string, options: ParseOptions | undefined): Span[] {
  const spans: Span[] = [];
  for (const [type, text] of tokenize(code, options)) {
    const name = SugarHigh.TokenTypes[type] ?? "";
    const kind = COLOURED.has(name) ? name : "";
    const last = spans.at(-1);
    if (last?.kind === kind) last.text += text;
    else spans.push({ kind, text });
  }
  return spans;
}

/** Colours one piece of a code block. The spans always add up to `code`. */
export function highlight(code: string, language: string, carry = ""): Highlighted {
  const plain = { spans: [{ kind: "", text: code }], carry: "" };
  const id = lang(language);
  if (!id || id === "plaintext" || code.length > MAX_PIECE_CHARS) return plain;
  if (id === "diff") return { spans: diffSpans(code), carry: "" };

  // A comment or string that is still open takes in a word put after the piece.
  const probe = "\nx";
  const source = carry + code + probe;
  const spans = lex(source, languages.find((each) => each.id === id)?.config);
  const [first, last] = [spans[0], spans.at(-1)];
  if (!first || !last || spans.map(({ text }) => text).join("") !== source) return plain;
  const open = last.kind === "comment" || last.kind === "string" ? LONG_OPENER.exec(last.text)?.[0] : undefined;

  let at = -carry.length;
  for (const span of spans) {
    const start = at;
    at += span.text.length;
    span.text = code.slice(Math.max(start, 0), Math.max(at, 0));
  }
  return { spans: spans.filter(({ text }) => text), carry: open ?? "" };
}
