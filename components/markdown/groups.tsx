import type { ReactNode } from "react";

const GROUP_PIECES = 8;

/** The browser visits each child of a growing box on every frame, even one that it skips. This leaves it few. */
export function inGroups(pieces: readonly ReactNode[], Group: "div" | "span"): ReactNode {
  return Array.from({ length: Math.ceil(pieces.length / GROUP_PIECES) }, (_, index) => (
    <Group key={index} className="md-group">
      {pieces.slice(index * GROUP_PIECES, (index + 1) * GROUP_PIECES)}
    </Group>
  ));
}
