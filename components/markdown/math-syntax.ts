/** TeX in Markdown. Its delimiters also mean money, shell variables and escaped brackets, so each has a test. */
import type { StateBlock, StateInline } from "markdown-it";

const MAX_BLOCK_LINES = 200;
const LOOKS_LIKE_TEX = /\\[a-z{]|[\^=+]|_[{\da-z]\b|_\{/i;

/** The bounds keep a text full of openers linear. */
const PARENS = /\\\(((?:(?!\\\()[^`]){1,2000}?)\\\)/y;
const BRACKETS = /\\\[((?:(?!(?<!\\)\\\[)[^`]){1,4000}?)\\\]/y;
const TWO_DOLLARS = /(?<!\$)\$\$((?:\\.|[^$`\\]){1,4000})\$\$(?![$\d])/sy;
/** No space just inside either sign, and no word or digit just outside, but for the ending of "$n$th". */
const ONE_DOLLAR = /(?<![\w$])\$(?!\s)((?:\\.|[^$`\\"\n]){1,1000})(?<!\s)\$(?:(?![\w${]|\([a-z]+[ )])|(?=th\b))/y;

/** What lies between two prices or variables: "5, or 10", "HOME/", "@ ("... */
function isBetweenAmounts(text: string): boolean {
  if (/(?<![\^_\\])[-*_~/:;,=([{]$/.test(text) && !/^[-=]$/.test(text)) return true;
  return /^[\d.].*\p{L}{2}/u.test(text) && /[\s\P{ASCII}]/u.test(text) && !LOOKS_LIKE_TEX.test(text);
}

const SPANS = [
  { pattern: PARENS, display: false, accepts: () => true },
  { pattern: BRACKETS, display: true, accepts: (tex: string) => LOOKS_LIKE_TEX.test(tex) },
  { pattern: TWO_DOLLARS, display: true, accepts: (tex: string) => tex === tex.trim() || LOOKS_LIKE_TEX.test(tex) },
  { pattern: ONE_DOLLAR, display: false, accepts: (tex: string) => !isBetweenAmounts(tex) },
];

/** The formula that starts at `offset`, if one does. */
export function mathAt(text: string, offset: number): { source: string; tex: string; display: boolean } | undefined {
  for (const { pattern, display, accepts } of SPANS) {
    pattern.lastIndex = offset;
    const [source, tex] = pattern.exec(text) ?? [];
    if (source && tex && accepts(tex)) return { source, tex, display };
  }
  return undefined;
}

export function inlineMath(state: StateInline, silent: boolean): boolean {
  const first = state.src[state.pos];
  const math = first === "$" || first === "\\" ? mathAt(state.src, state.pos) : undefined;
  if (!math || state.pos + math.source.length > state.posMax) return false;
  if (!silent) {
    const token = state.push(math.display ? "math_display" : "math_inline", "", 0);
    token.content = math.tex;
    token.markup = math.source;
  }
  state.pos += math.source.length;
  return true;
}

/**
 * A formula on lines of its own, where a line such as "=" or "- x" must not start a heading or a list.
 * One that the text ends in is a `math_unclosed`, so its lines stay together until more is known.
 */
export function blockMath(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  const at = (line: number) => (state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0);
  const indent = (line: number) => (state.sCount[line] ?? 0) - state.blkIndent;
  const read = (line: number) => state.src.slice(at(line), state.eMarks[line]).trimEnd();

  const opener = state.src.slice(at(start), at(start) + 2);
  const closer = opener === "$$" ? "$$" : opener === "\\[" ? "\\]" : undefined;
  if (!closer || indent(start) >= 4) return false;
  const lines = [read(start).slice(2)];
  if (lines[0] && (lines[0].includes(closer) || !LOOKS_LIKE_TEX.test(lines[0]))) return false;

  let next = start + 1;
  let closed = false;
  for (; next < end && !closed; next++) {
    const line = read(next);
    if (!line || indent(next) < 0 || lines.length > MAX_BLOCK_LINES) return false;
    closed = line.endsWith(closer);
    lines.push(line);
  }
  if (silent) return true;

  const body = lines.join("\n");
  const token = state.push(closed ? "math_block" : "math_unclosed", "", 0);
  token.content = closed ? body.slice(0, -2).trim() : opener + body;
  token.markup = opener + body;
  token.map = [start, next];
  state.line = next;
  return true;
}
