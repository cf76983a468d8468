/** Each component takes memory for as long as it is shown, so there is one only where it spares work. */
// biome-ignore-all lint/suspicious/noArrayIndexKey: a reply only grows at its end.
import { type CSSProperties, createElement, memo, type ReactNode } from "react";
import { t } from "#i18n";
import type { Block, Piece } from "./block.ts";
import { CodeBlock } from "./code-block.tsx";
import { Formula } from "./formula.tsx";
import { inline } from "./inline.tsx";

const TASK = /^\[([ xX])\] +/;
const RIGHT_TO_LEFT = /^\P{L}*(?=\p{L})[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/u;

const firstChild = (block: Block) => block.pieces[0]?.[0];

function firstText(block: Block | undefined): string {
  return !block || block.type === "text" ? (block?.text ?? "") : firstText(firstChild(block));
}

/** `dir="auto"` skips children that have a direction of their own, as every paragraph here does. */
const directionOf = (block: Block) => (RIGHT_TO_LEFT.test(firstText(block).replace(TASK, "")) ? "rtl" : "ltr");

/** One piece of a block's children. It keeps its identity once settled, and so costs nothing from then on. */
export const Blocks = memo(function Blocks({ piece }: { piece: Piece }) {
  return piece.map((block, index) => <BlockView key={index} block={block} />);
});

const afterFirst = ({ pieces }: Block) => pieces.map((piece, index) => (index ? piece : piece.slice(1)));

const blocksOf = (pieces: readonly Piece[]) =>
  pieces.some((piece) => piece.length > 0) && pieces.map((piece, index) => <Blocks key={index} piece={piece} />);

/** The children of an item or a quote. Most have one paragraph, which keeps its place, and a selection, if more come. */
function childrenOf(block: Block, task?: RegExpExecArray): ReactNode {
  const first = firstChild(block);
  if (first?.type !== "paragraph") return blocksOf(block.pieces);
  return (
    <>
      {paragraph(first, task)}
      {blocksOf(afterFirst(block))}
    </>
  );
}

const Inline = memo(({ text }: { text: string }) => inline(text));

function paragraph({ pieces }: Block, task?: RegExpExecArray): ReactNode {
  const [first = "", ...rest] = pieces.map(([text]) => text?.text ?? "");
  if (!task && !rest.length) return first && <p dir="auto">{inline(first)}</p>;
  return (
    <p dir="auto">
      {task && <input type="checkbox" checked={task[1] !== " "} disabled aria-label={t("markdown.task")} />}
      <Inline text={first.slice(task?.[0].length)} />
      {rest.map((text, index) => (
        <span key={index} className="md-lines">
          {" "}
          <Inline text={text.trimStart()} />
        </span>
      ))}
    </p>
  );
}

function item(block: Block): ReactNode {
  const first = firstChild(block);
  const task = (first?.type === "paragraph" && TASK.exec(firstText(first))) || undefined;
  return (
    <li dir={directionOf(block)} className={task && "md-task"}>
      {childrenOf(block, task)}
    </li>
  );
}

/** A long list is several, so that the browser lays out only the last one again. */
function list(block: Block): ReactNode {
  let next = Number(block.info);
  return block.pieces.map((piece, key) => {
    const start = next;
    next += piece.length;
    const className = key ? "md-continued" : undefined;
    const items = <Blocks piece={piece} />;
    if (!block.info) return createElement("ul", { key, className }, items);
    const style = next > 100 ? ({ "--digits": String(next - 1).length } as CSSProperties) : undefined;
    return createElement("ol", { key, className, start, style }, items);
  });
}

function cellsOf(row: Block | undefined, tag: "th" | "td"): ReactNode {
  return row?.pieces[0]?.map((cell, key) =>
    createElement(tag, { key, dir: "auto", "data-align": cell.info || undefined }, inline(firstText(cell))),
  );
}

function table(block: Block): ReactNode {
  const [[head, ...rows] = [], ...rest] = block.pieces;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
    <div className="md-table" dir={directionOf(block)} tabIndex={0}>
      <table className={rest.length ? "md-long" : undefined}>
        <thead>
          <tr>{cellsOf(head, "th")}</tr>
        </thead>
        {[rows, ...rest].map((piece, index) => (
          <tbody key={index}>
            <Blocks piece={piece} />
          </tbody>
        ))}
      </table>
    </div>
  );
}

function sameBlock(a: Block, b: Block): boolean {
  if (a === b) return true;
  if (a.type !== b.type || a.info !== b.info || a.text !== b.text || a.pieces.length !== b.pieces.length) return false;
  return a.pieces.every((piece, index) => samePiece(piece, b.pieces[index]));
}

function samePiece(a: Piece, b: Piece | undefined): boolean {
  return a === b || (a.length === b?.length && a.every((block, index) => sameBlock(block, b[index] as Block)));
}

/** Compared by content, since the blocks of the last stretch are new objects after every append. */
const BlockView = memo(
  function BlockView({ block }: { block: Block }): ReactNode {
    switch (block.type) {
      case "paragraph":
        return paragraph(block);
      case "heading":
        return firstText(block) && createElement(block.info, { dir: "auto" }, inline(firstText(block)));
      case "quote":
        return <blockquote dir={directionOf(block)}>{childrenOf(block)}</blockquote>;
      case "list":
        return list(block);
      case "item":
        return item(block);
      case "table":
        return table(block);
      case "row":
        return <tr>{cellsOf(block, "td")}</tr>;
      case "fence":
      case "indented":
        return <CodeBlock block={block} />;
      case "math":
        return <Formula tex={block.text} source={block.info} display />;
      case "unclosed":
        return <p dir="auto">{block.text}</p>;
      case "rule":
        return <hr />;
      default:
        return null;
    }
  },
  (before, after) => sameBlock(before.block, after.block),
);
