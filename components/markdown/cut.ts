/** Where a stretch of source can end, so that what follows parses the same without it. */
import { type Block, lastChild, PARAGRAPH_STUB, parseBlocks } from "./block.ts";

export type Seam = {
  /** Source that opens again the blocks that the cut went through. */
  readonly opening: string;
  /** How many those are. */
  readonly depth: number;
};

/**
 * The blank line also makes every stretch a string of its own. A bare slice would keep alive the whole text as
 * it then was.
 */
export const TOP_LEVEL: Seam = { opening: "\n", depth: 0 };

/** Lists, tables and paragraphs of an ordinary size stay in one piece. */
const SPLIT_BLOCK_CHARS = 8192;
const CONTAINER_MARKS = /^(?:[ \t>]|(?:[-+*]|\d{1,9}[.)])(?=\s|$))*/;

function marksOf(line: string): string {
  return (CONTAINER_MARKS.exec(line)?.[0] ?? "").replace(/[^\s>]$/, "$& ");
}

function seamThrough(path: readonly Block[], lines: readonly string[]): Seam {
  const opening = new Map<number, string>();
  for (const block of path) {
    const [at] = block.lines;
    const line = lines[at] ?? "";
    // An empty heading takes one line, and has no bearing on the next.
    if (block.type === "item") opening.set(at, `${marksOf(line)}#\n`);
    if (block.type === "fence") opening.set(at, line);
    if (block.type === "table") opening.set(at, line + lines[at + 1]);
    if (block.type === "paragraph") opening.set(at, marksOf(line) + PARAGRAPH_STUB);
  }
  return { opening: `\n${[...opening.values()].join("")}`, depth: path.length };
}

/** The line before which `block` can be cut in two. */
function cutLine({ type, lines, pieces: [children = []] }: Block): number | undefined {
  // Each side keeps a line of code, even if the last line is the closing fence.
  if (type === "fence") return lines[1] - lines[0] > 3 ? lines[1] - 2 : undefined;
  return type !== "row" && children.length > 1 ? children.at(-1)?.lines[0] : undefined;
}

/** The last child at each level, down to the first block that can be cut or else to a leaf. */
function descend(root: Block): { path: Block[]; line?: number } {
  const path: Block[] = [];
  for (let block: Block | undefined = root; block && block.type !== "text"; block = lastChild(block)) {
    if (block !== root) path.push(block);
    const line = cutLine(block);
    if (line !== undefined) return { path, line };
  }
  return { path };
}

/** The last space or line break. Failing that, the last place that is not inside a surrogate pair. */
function breakIn(text: string): number {
  const space = [text.lastIndexOf("\n", text.length - 2), text.lastIndexOf(" ")].find((at) => at > text.length / 2);
  return space ?? text.length - (/[\ud800-\udbff]$/.test(text) ? 1 : 0);
}

/** The outermost cut in `source`, which follows `seam`. Nothing that comes after `source` has a say in it. */
export function findCut(seam: Seam, source: string): { offset: number; seam: Seam } | undefined {
  const lines = (seam.opening + source).split(/(?<=\n|\r(?!\n))/);
  const mayEnter = seam.depth > 0 || source.length >= SPLIT_BLOCK_CHARS;

  const { path, line } = descend(parseBlocks(seam.opening, source.slice(0, source.lastIndexOf("\n") + 1)).root);
  const offset = lines.slice(0, line ?? 0).join("").length - seam.opening.length;
  if (offset > 0 && (mayEnter || path.length === 0 || path.at(-1)?.type === "fence")) {
    return { offset, seam: seamThrough(path, lines) };
  }
  if (source.length < SPLIT_BLOCK_CHARS) return undefined;

  // One paragraph fills the stretch, or one line does.
  const whole = descend(parseBlocks(seam.opening, source).root);
  if (whole.line !== undefined) {
    const start = lines.slice(0, whole.line).join("").length - seam.opening.length;
    return start > 0 ? { offset: start, seam: seamThrough(whole.path, lines) } : undefined;
  }
  const paragraph = whole.path.at(-1);
  if (paragraph?.type !== "paragraph" || paragraph.lines[1] < lines.length) return undefined;
  return { offset: breakIn(source), seam: seamThrough(whole.path, lines) };
}
