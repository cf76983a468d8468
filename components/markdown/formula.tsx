import { memo } from "react";
import { onDemand } from "./on-demand.ts";

const useTypesetter = onDemand(() => import("./typeset.ts"));

const WIDE_TEX_CHARS = 60;

type FormulaProps = { tex: string; source: string; display: boolean };

/** Shows its source until KaTeX has loaded, and for good if KaTeX cannot read it. */
export const Formula = memo(function Formula({ tex, source, display }: FormulaProps) {
  const html = useTypesetter()?.typeset(tex, display);
  const inline = tex.length > WIDE_TEX_CHARS ? "md-formula md-wide" : "md-formula";
  const box = { className: display ? "md-display" : inline, dir: "ltr", tabIndex: display ? 0 : undefined };
  return html ? <span {...box} dangerouslySetInnerHTML={{ __html: html }} /> : <span {...box}>{source}</span>;
});
