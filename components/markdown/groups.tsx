import { createElement, memo, type ReactNode } from "react";

const GROUP_PIECES = 8;

type Tag = "div" | "span";

const Group = memo(
  ({ tag, pieces }: { tag: Tag; pieces: readonly ReactNode[] }) =>
    createElement(tag, { className: "md-group" }, ...pieces),
  (before, { pieces }) =>
    before.pieces.length === pieces.length && pieces.every((piece, index) => piece === before.pieces[index]),
);

/** React and the browser visit each child of a growing box on every frame. This leaves them few. */
export function inGroups(pieces: readonly ReactNode[], tag: Tag): ReactNode {
  return Array.from({ length: Math.ceil(pieces.length / GROUP_PIECES) }, (_, index) => (
    <Group key={index} tag={tag} pieces={pieces.slice(index * GROUP_PIECES, (index + 1) * GROUP_PIECES)} />
  ));
}
