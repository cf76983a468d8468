/** The dialect: CommonMark with GFM's additions and TeX, and with raw HTML left as text. */
import MarkdownIt, { type Env, type StateBlock, type Token } from "markdown-it";
import { blockMath, inlineMath } from "./math-syntax.ts";

export type References = NonNullable<Env["references"]>;

const MAX_BLOCK_DEPTH = 24;
/** Short rows are filled out, so a wide head over them would make a few kilobytes into millions of cells. */
const MAX_FILLED_CELLS = 2048;
const ADDRESS_MARK = /:\/\/|www\.|mailto:|@/i;
const WWW_TAIL = /[\w-]+\.[^\s<>]*[\w/=#]/y;

/** The parser's own limit drops what lies deeper. This keeps it, as a paragraph. */
function tooDeep(state: StateBlock, line: number): boolean {
  if (state.level < MAX_BLOCK_DEPTH) return false;
  state.push("paragraph_open", "p", 1).map = [line, line + 1];
  state.push("inline", "", 0).content = state.getLines(line, line + 1, state.blkIndent, false).trim();
  state.push("paragraph_close", "p", -1);
  state.line = line + 1;
  return true;
}

const parser = new MarkdownIt({ html: false });
parser.block.ruler.before("table", "too_deep", tooDeep);
parser.block.ruler.before("table", "math", blockMath, { alt: ["paragraph", "reference", "blockquote", "list"] });
parser.inline.ruler.before("escape", "math", inlineMath);

// What may be followed is decided where a link is drawn, so that a link to a file still shows as its label.
parser.validateLink = () => true;
// Decoding an address for display would let it pass for another.
parser.normalizeLinkText = (text) => text;
parser.linkify
  .add("//", null)
  .add("ftp:", null)
  .add("www.", {
    validate(text, offset) {
      WWW_TAIL.lastIndex = offset;
      return WWW_TAIL.exec(text)?.[0].length ?? 0;
    },
    normalize(match) {
      match.url = `https://${match.url}`;
    },
  });

/** Blocks only: their inline content is left as source. */
export function blockTokens(source: string): { tokens: Token[]; references?: References } {
  const tokens: Token[] = [];
  const env: Env = { tableCellBudget: MAX_FILLED_CELLS };
  parser.block.parse(source.replace(/\r\n?/g, "\n"), parser, env, tokens);
  return { tokens, references: env.references };
}

/** The patterns that find a bare address compile to a third of a megabyte, so they wait for a text that may have one. */
export function inlineTokens(source: string, references?: References): Token[] {
  const parse = (linkify: boolean) => parser.set({ linkify }).parseInline(source, { references })[0]?.children ?? [];
  const tokens = parse(false);
  return tokens.some(({ type, content }) => type === "text" && ADDRESS_MARK.test(content)) ? parse(true) : tokens;
}
