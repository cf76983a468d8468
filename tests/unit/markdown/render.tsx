import { renderToStaticMarkup } from "react-dom/server";
import { Blocks } from "../../../components/markdown/blocks.tsx";
import { MarkdownDocument } from "../../../components/markdown/document.ts";
import { ReferencesContext } from "../../../components/markdown/inline.tsx";

export function htmlOf({ root, references }) {
  const pieces = root.pieces.flat();
  return renderToStaticMarkup(
    <ReferencesContext value={references}>
      <Blocks piece={pieces} />
    </ReferencesContext>,
  );
}

/** The markup of a text, without the attributes that every block has. */
export function render(text, streaming = false) {
  return htmlOf(new MarkdownDocument().read(text, streaming)).replace(/ dir="(?:auto|ltr)"| tabindex="0"/g, "");
}

const ENTITIES = { lt: "<", gt: ">", amp: "&", quot: '"', "#x27": "'" };

export function shown(text, streaming = false) {
  return render(text, streaming)
    .replace(/<button.*?<\/button>/g, "")
    .replace(/<[^>]*>/g, "")
    .replace(/&(lt|gt|amp|quot|#x27);/g, (_, name) => ENTITIES[name]);
}
