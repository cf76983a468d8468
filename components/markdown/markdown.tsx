import { memo, useState } from "react";
import { Blocks } from "./blocks.tsx";
import { MarkdownDocument } from "./document.ts";
import { ReferencesContext } from "./inline.tsx";
import "./markdown.css";

/** Untrusted Markdown. While `streaming`, marks that are still open at its end are drawn as if closed. */
export const Markdown = memo(function Markdown({ text, streaming }: { text: string; streaming?: boolean }) {
  const [document] = useState(() => new MarkdownDocument());
  const { root, references } = document.read(text, streaming);
  return (
    <div className="markdown">
      <ReferencesContext value={references}>
        {root.pieces.map((piece, index) => (
          <div key={index} className="md-section">
            <Blocks piece={piece} />
          </div>
        ))}
      </ReferencesContext>
    </div>
  );
});
