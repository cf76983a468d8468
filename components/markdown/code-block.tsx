// biome-ignore-all lint/suspicious/noArrayIndexKey: code only grows at its end.
import { memo } from "react";
import { CopyButton } from "../ui/copy-button.tsx";
import type { Block, Piece } from "./block.ts";
import { inGroups } from "./groups.tsx";
import type { Highlighted } from "./highlight.ts";
import { onDemand } from "./on-demand.ts";

const useHighlighter = onDemand(() => import("./highlight.ts"));
const highlighted = new WeakMap<Piece, Highlighted>();

const textOf = (piece: Piece) => piece[0]?.text ?? "";

/** A piece is a box of its own, so the browser lays out only the last one again. */
const Lines = memo(function Lines({ text, colours, last }: { text: string; colours?: Highlighted; last: boolean }) {
  return (
    <span className="md-lines">
      {colours?.spans.map((span, index) =>
        span.kind ? (
          <span key={index} className={`hl-${span.kind}`}>
            {span.text}
          </span>
        ) : (
          span.text
        ),
      ) ?? text}
      {!last && "\n"}
    </span>
  );
});

function Coloured({ block: { info, pieces } }: { block: Block }) {
  const highlighter = useHighlighter();
  let colours: Highlighted | undefined;
  const lines = pieces.map((piece, index) => {
    colours = highlighted.get(piece) ?? highlighter?.highlight(textOf(piece), info, colours?.carry);
    if (colours) highlighted.set(piece, colours);
    return <Lines key={index} text={textOf(piece)} colours={colours} last={index === pieces.length - 1} />;
  });
  return inGroups(lines, "span");
}

function Plain({ block: { pieces } }: { block: Block }) {
  const lines = pieces.map((piece, index) => (
    <Lines key={index} text={textOf(piece)} last={index === pieces.length - 1} />
  ));
  return inGroups(lines, "span");
}

export function CodeBlock({ block }: { block: Block }) {
  return (
    <div className="md-code" dir="ltr">
      <div className="md-code-bar" data-language={block.info}>
        <CopyButton text={() => block.pieces.map(textOf).join("\n")} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it. */}
      <pre tabIndex={0}>
        <code>{block.info ? <Coloured block={block} /> : <Plain block={block} />}</code>
      </pre>
    </div>
  );
}
