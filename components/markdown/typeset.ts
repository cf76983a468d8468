import katex from "katex";
import "katex/dist/katex.min.css";

const MAX_TEX_CHARS = 10_000;

/** HTML for a formula, or nothing if it is not TeX. KaTeX escapes its input, and untrusted it links and loads nothing. */
export function typeset(tex: string, displayMode: boolean): string | undefined {
  if (tex.length > MAX_TEX_CHARS) return undefined;
  try {
    return katex.renderToString(tex, { displayMode, trust: false, strict: false, maxSize: 20, maxExpand: 200 });
  } catch {
    return undefined;
  }
}
