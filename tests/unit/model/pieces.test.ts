import { expect, test } from "vitest";
import { PIECE_CHARS, pieceAt } from "../../../lib/model/pieces.ts";

test.each([-2, -1, 0])("an emoji at %i from the end of a piece crosses whole", (offset) => {
  const file = `${"a".repeat(PIECE_CHARS + offset)}😀 end`;
  const first = pieceAt(file, 0);
  const last = pieceAt(file, first.next);
  expect(last.next).toBeUndefined();
  expect((first.text.toWellFormed() + last.text.toWellFormed()).slice(PIECE_CHARS + offset)).toBe("😀 end");
});
