import type { Token } from "markdown-it";
import { blockTokens, type References } from "./syntax.ts";

const TYPES = {
  blockquote_open: "quote",
  bullet_list_open: "list",
  ordered_list_open: "list",
  list_item_open: "item",
  table_open: "table",
  tr_open: "row",
  th_open: "cell",
  td_open: "cell",
  paragraph_open: "paragraph",
  heading_open: "heading",
  fence: "fence",
  code_block: "indented",
  math_block: "math",
  math_unclosed: "unclosed",
  hr: "rule",
  reference_definition: "definition",
  inline: "text",
} as const;

export type Piece = readonly Block[];

/** A node of the parsed text. Its children come in one piece for each stretch of source that it spans. */
export type Block = {
  readonly type: (typeof TYPES)[keyof typeof TYPES] | "root";
  /** Its first line, and the one after its last, in the stretch where it began. */
  readonly lines: readonly [number, number];
  /** A heading's tag, a fence's language, a numbered list's start, a cell's alignment or a formula's source. */
  readonly info: string;
  readonly text: string;
  readonly pieces: readonly Piece[];
};

/** Stands in for the part of a paragraph that came before a cut. */
export const PARAGRAPH_STUB = "\u2060";

const leaf = (text: string): Block => ({ type: "text", lines: [0, 0], info: "", text, pieces: [] });

export const lastChild = (block: Block): Block | undefined => block.pieces.at(-1)?.at(-1);

function infoOf(token: Token): string {
  if (token.type === "ordered_list_open") return String(token.attrGet("start") ?? 1);
  if (token.type === "heading_open") return token.tag;
  if (token.type === "math_block") return token.markup;
  if (token.type === "fence") return /^\s*([^\s{]*)/.exec(token.info)?.[1] ?? "";
  return String(token.attrGet("style") ?? "").replace("text-align:", "");
}

/** Parses `source` inside the blocks that `opening` opens. What lies wholly in the opening is left out. */
export function parseBlocks(opening: string, source: string): { root: Block; references?: References } {
  const { tokens, references } = blockTokens(opening + source);
  const openingLines = opening.split("\n").length - 1;
  const top: Block[] = [];
  const stack = [top];

  for (const token of tokens) {
    const type = TYPES[token.type.replace(/_close$/, "_open") as keyof typeof TYPES];
    if (!type) continue;
    if (token.nesting < 0) {
      stack.pop();
    } else if (type === "text") {
      stack.at(-1)?.push(leaf(token.content.replace(/^\u2060\n?/, "")));
    } else {
      const isCode = type === "fence" || type === "indented";
      const children = isCode ? [leaf(token.content.replace(/\n$/, ""))] : [];
      const lines = token.map ?? [0, Infinity];
      const block = { type, lines, info: infoOf(token), text: isCode ? "" : token.content, pieces: [children] };
      if (lines[1] > openingLines) stack.at(-1)?.push(block);
      if (token.nesting > 0) stack.push(children);
    }
  }
  return { root: { type: "root", lines: [0, Infinity], info: "", text: "", pieces: [top] }, references };
}

export function withLastChild(block: Block, ...replacement: Block[]): Block {
  const piece = [...(block.pieces.at(-1)?.slice(0, -1) ?? []), ...replacement];
  return { ...block, pieces: block.pieces.with(-1, piece) };
}

/** Joins the blocks on the two sides of a cut that went `depth` levels into them. Whole pieces keep their identity. */
export function graft(before: Block, after: Block, depth: number): Block {
  const [piece = []] = after.pieces;
  const [first] = piece;
  const last = lastChild(before);
  const continues = depth > 0 && last && first?.type === last.type;
  const joined = continues ? withLastChild(before, graft(last, first, depth - 1)) : before;
  const rest = continues ? piece.slice(1) : piece;
  return rest.length ? { ...joined, pieces: [...joined.pieces, rest] } : joined;
}
