import { type Block, graft, parseBlocks } from "./block.ts";
import { findCut, type Seam, TOP_LEVEL } from "./cut.ts";
import type { References } from "./syntax.ts";
import { presentable, withoutPendingLine } from "./unfinished.ts";

const STRETCH_CHARS = 2048;

/** The start of a text, which nothing that follows can change. */
type Settled = {
  readonly root: Block;
  readonly references?: References;
  readonly offset: number;
  readonly seam: Seam;
  /** How far past `offset` the next search for a cut will look. */
  readonly reach: number;
};

const NOTHING: Settled = {
  root: { type: "root", lines: [0, 0], info: "", text: "", pieces: [] },
  offset: 0,
  seam: TOP_LEVEL,
  reach: STRETCH_CHARS,
};

/** The first definition of a label wins. */
const joinReferences = (earlier?: References, later?: References) => (later ? { ...later, ...earlier } : earlier);

function advance(settled: Settled, text: string): Settled {
  const { offset, seam, reach } = settled;
  const cut = findCut(seam, text.slice(offset, offset + reach));
  if (!cut) return { ...settled, reach: reach * 2 };
  const { root, references } = parseBlocks(seam.opening, text.slice(offset, offset + cut.offset));
  return {
    root: graft(settled.root, root, seam.depth),
    references: joinReferences(settled.references, references),
    offset: offset + cut.offset,
    seam: cut.seam,
    reach: STRETCH_CHARS,
  };
}

/**
 * Parses a text that grows, in stretches of a few kilobytes, of which only the last is ever parsed again.
 * Where a stretch ends depends on the text alone, never on how it arrived, so a streamed reply ends up exactly
 * as the same text given whole.
 */
export class MarkdownDocument {
  #text = "";
  #settled = NOTHING;
  #references: { readonly key: string; readonly value?: References } = { key: "" };

  read(text: string, streaming = false): { root: Block; references?: References } {
    // Comparing a slice is a memcmp, which `startsWith` is not.
    if (text.slice(0, this.#text.length) !== this.#text) {
      this.#settled = NOTHING;
      this.#references = { key: "" };
    }
    this.#text = text;
    while (text.length - this.#settled.offset > this.#settled.reach) this.#settled = advance(this.#settled, text);

    const { root, references, offset, seam } = this.#settled;
    const source = text.slice(offset);
    const tail = parseBlocks(seam.opening, streaming ? withoutPendingLine(source) : source);

    // Every text with a bracket is drawn again when these change, so they keep their identity until then.
    const key = `${references ? Object.keys(references).length : 0} ${JSON.stringify(tail.references)}`;
    if (key !== this.#references.key) this.#references = { key, value: joinReferences(references, tail.references) };

    return {
      root: graft(root, streaming ? presentable(tail.root) : tail.root, seam.depth),
      references: this.#references.value,
    };
  }
}
