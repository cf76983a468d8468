import { growthOf } from "../../lib/react/growth.ts";
import { type Block, graft, parseBlocks } from "./block.ts";
import { findCut, type Seam, TOP_LEVEL } from "./cut.ts";
import type { References } from "./syntax.ts";
import { presentable, withoutPendingLine } from "./unfinished.ts";

const STRETCH_CHARS = 2048;

/** The start of a text, which nothing that follows can change. */
type Settled = {
  readonly root: Block;
  readonly references?: References;
  readonly seam: Seam;
  /** How far into the rest the next search for a cut will look. */
  readonly reach: number;
};

const NOTHING: Settled = {
  root: { type: "root", lines: [0, 0], info: "", text: "", pieces: [] },
  seam: TOP_LEVEL,
  reach: STRETCH_CHARS,
};

/** The first definition of a label wins. */
const joinReferences = (earlier?: References, later?: References) => (later ? { ...later, ...earlier } : earlier);

/**
 * Parses a text that grows, in stretches of a few kilobytes, of which only the last is ever parsed again.
 * Where a stretch ends depends on the text alone, never on how it arrived, so a streamed reply ends up exactly
 * as the same text given whole.
 */
export class MarkdownDocument {
  #text = "";
  #settled = NOTHING;
  /** What follows the settled part. It is kept apart, since to read any of a growing text copies all of it. */
  #rest = "";
  #references: { readonly key: string; readonly value?: References } = { key: "" };

  read(text: string, streaming = false): { root: Block; references?: References } {
    if (text !== this.#text) this.#take(text);
    const { root, references, seam } = this.#settled;
    const tail = parseBlocks(seam.opening, streaming ? withoutPendingLine(this.#rest) : this.#rest);

    // Every text with a bracket is drawn again when these change, so they keep their identity until then.
    const key = `${references ? Object.keys(references).length : 0} ${JSON.stringify(tail.references)}`;
    if (key !== this.#references.key) this.#references = { key, value: joinReferences(references, tail.references) };

    return {
      root: graft(root, streaming ? presentable(tail.root) : tail.root, seam.depth),
      references: this.#references.value,
    };
  }

  #take(text: string): void {
    const growth = this.#text && growthOf(this.#text, text);
    if (!growth) {
      this.#settled = NOTHING;
      this.#references = { key: "" };
    }
    this.#text = text;
    this.#rest = growth ? this.#rest + growth.suffix : text;
    while (this.#rest.length > this.#settled.reach) this.#advance();
  }

  #advance(): void {
    const settled = this.#settled;
    const { seam, reach } = settled;
    const cut = findCut(seam, this.#rest.slice(0, reach));
    if (!cut) {
      this.#settled = { ...settled, reach: reach * 2 };
      return;
    }
    const { root, references } = parseBlocks(seam.opening, this.#rest.slice(0, cut.offset));
    this.#rest = this.#rest.slice(cut.offset);
    this.#settled = {
      root: graft(settled.root, root, seam.depth),
      references: joinReferences(settled.references, references),
      seam: cut.seam,
      reach: STRETCH_CHARS,
    };
  }
}
