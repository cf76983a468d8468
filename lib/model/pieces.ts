/** Small enough that a piece fits a frame even if JSON must escape all of it. */
export const PIECE_CHARS = 1_000_000;

/** A piece of a file, to cross a port. It never ends inside a character, whose halves the wire would replace. */
export function pieceAt(file: string, start: number): { text: string; next?: number } {
  const cutsPair = (file.codePointAt(start + PIECE_CHARS - 1) ?? 0) > 0xffff;
  const end = start + PIECE_CHARS + Number(cutsPair);
  return { text: file.slice(start, end), next: end < file.length ? end : undefined };
}
