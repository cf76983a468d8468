/** The end of a reply that is still arriving, drawn as it is about to be, so that no mark flashes by. */
import { type Block, lastChild, withLastChild } from "./block.ts";
import { mathAt } from "./math-syntax.ts";

/** Nothing but marks so far, which the next character may turn into a list, a rule, a fence or a table. */
const ONLY_MARKS = /^[\s>]*(?:[-+*_=#`~$|:\\[\] \t]*|[-+*] \[[xX]\]? ?|\d{1,9}[.)] ?|(?:```|~~~)[^`]{0,40})$/;
const MAX_MARKS_CHARS = 400;
const MARK = /\\[([]|\\[\s\S]?|`+|\*+|_+|~+|\$\$?|!?\[|\](?:\((?:[^()\s]|\([^()\s]*\)?)*(?: "[^"]*"?)?\)?|$)?/g;
const OPEN_FORMULA = /^(?:\\\(|\\\[\s*\S*[\\^=]|\$\$\S|\$(?:\\|[a-z][_^(])|\$\$?$|\\\[?$)/i;
const MAX_FORMULA_CHARS = 300;

export function withoutPendingLine(source: string): string {
  const start = source.lastIndexOf("\n") + 1;
  const line = source.slice(start);
  const mayBeNumbered = start > 0 && /^\s*\d{1,3}$/.test(line);
  return mayBeNumbered || (line.length < MAX_MARKS_CHARS && ONLY_MARKS.test(line)) ? source.slice(0, start) : source;
}

/** Closes open emphasis and code, shows an open link as its label, and holds back an open image or formula. */
function closeMarks(text: string): string {
  const open: string[] = [];
  const brackets: { at: number; mark: string }[] = [];
  let end = text.length;
  let code = "";
  let skipTo = 0;

  for (const { 0: mark, index: at } of text.matchAll(MARK)) {
    if (at < skipTo) continue;
    const after = at + mark.length;
    const atEnd = after === text.length;
    const [previous, next] = [text[at - 1] ?? " ", text[after] ?? " "];

    if (mark[0] === "`") {
      const close = text.indexOf(mark, after);
      skipTo = close + mark.length;
      if (close >= 0) continue;
      end = atEnd ? at : text.replace(/`{1,9}$/, "").length;
      code = atEnd ? "" : mark;
      break;
    }
    if (mark[0] === "$" || mark[0] === "\\") {
      skipTo = at + (mathAt(text, at)?.source.length ?? 0);
      if (skipTo > at || text.length - at > MAX_FORMULA_CHARS || !OPEN_FORMULA.test(text.slice(at))) continue;
      end = at;
      break;
    }
    if (mark.endsWith("[")) {
      // A bracket that follows a word is an index, not a link.
      brackets.push({ at, mark: /\w/.test(previous) ? "" : mark });
    } else if (mark[0] === "]") {
      if (atEnd && brackets.at(-1)?.mark && !isWholeTarget(mark)) end = at;
      else brackets.pop();
    } else if (mark !== "~" || atEnd) {
      if (!/\s/.test(previous) && open.at(-1)?.[0] === mark[0]) closeRun(open, mark);
      else if (atEnd) end = at;
      else if (!/\s/.test(next) && !/[\w/.]/.test(previous)) open.push(mark);
    }
  }

  const link = brackets.at(-1);
  const label = link?.mark === "[" ? text.slice(link.at + 1, end) : "";
  const body = link?.mark ? text.slice(0, link.at) + label : text.slice(0, end);
  return (code ? body + code : body.trimEnd()) + open.reverse().join("");
}

const isWholeTarget = (mark: string) => mark !== "]" && mark.split("(").length === mark.split(")").length;

/** A run may close part of one opener, or several. */
function closeRun(open: string[], run: string): void {
  for (let left = run.length; left > 0 && open.at(-1)?.[0] === run[0];) {
    const opener = open.pop() ?? "";
    if (opener.length > left) open.push(opener.slice(left));
    left -= opener.length;
  }
}

/** A table's head is a paragraph until the line under it is whole. */
const TABLE_HEAD = /(?:^|\n)\|[^\n]*$/;

/** `block` with its last text made presentable. */
export function presentable(block: Block): Block {
  const last = lastChild(block);
  if (!last || block.type === "fence" || block.type === "indented") return block;
  if (last.type === "unclosed") return withLastChild(block);
  if (block.type === "row") return presentableRow(block);
  if (last.type !== "text") return withLastChild(block, presentable(last));
  const text = closeMarks(block.type === "paragraph" ? last.text.replace(TABLE_HEAD, "") : last.text);
  return withLastChild(block, { ...last, text });
}

/** The parser fills a short row with empty cells, so the one being typed need not be the last. */
function presentableRow(row: Block): Block {
  const [cells = []] = row.pieces;
  const typed = cells.findLast((cell) => lastChild(cell)?.text);
  return { ...row, pieces: [cells.map((cell) => (cell === typed ? presentable(cell) : cell))] };
}
