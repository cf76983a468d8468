import { memo, useState } from "react";
import { memoized } from "../../lib/model/memoized.ts";
import type { Piece } from "./block.ts";
import { Blocks } from "./blocks.tsx";
import { MarkdownDocument } from "./document.ts";
import { inGroups } from "./groups.tsx";
import { ReferencesContext } from "./inline.tsx";
import { usePaced } from "./use-paced.ts";
import "./markdown.css";

const HUGE_CHARS = 100_000;

const sectionOf = memoized((piece: Piece) => (
  <div className="md-section">
    <Blocks piece={piece} />
  </div>
));

/** Untrusted Markdown. While `streaming`, marks that are still open at its end are drawn as if closed. */
export const Markdown = memo(function Markdown({ text, streaming }: { text: string; streaming?: boolean }) {
  const [document] = useState(() => new MarkdownDocument());
  const paced = usePaced(text);
  const behind = paced.length < text.length;
  const { root, references } = document.read(paced, streaming || behind);
  return (
    <div
      className="markdown"
      data-streaming={streaming || undefined}
      data-huge={text.length > HUGE_CHARS || undefined}
      aria-busy={behind || undefined}
    >
      <ReferencesContext value={references}>{inGroups(root.pieces.map(sectionOf), "div")}</ReferencesContext>
    </div>
  );
});
