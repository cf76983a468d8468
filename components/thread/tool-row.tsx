import { Check, CircleDashed, CircleSlash, CircleX, ShieldQuestionMark } from "lucide-react";
import { t } from "#i18n";
import type { ToolPart } from "../../lib/model/message.ts";
import { onDemand } from "../panel/on-demand.tsx";
import { Fold } from "./fold.tsx";

const ToolDetail = onDemand(async () => (await import("./tool-detail.tsx")).ToolDetail);

const SUBJECT_CHARS = 200;

const LOOKS = {
  running: { icon: CircleDashed, tone: "info" },
  approval: { icon: ShieldQuestionMark, tone: "warning" },
  failed: { icon: CircleX, tone: "danger" },
  unfinished: { icon: CircleSlash, tone: "neutral" },
  done: { icon: Check, tone: "neutral" },
} as const;

function stateOf({ state, isError }: ToolPart, live: boolean): keyof typeof LOOKS {
  if (state === "done") return isError ? "failed" : "done";
  if (!live) return "unfinished";
  return state === "pendingApproval" ? "approval" : "running";
}

/** Without a stated purpose, the first string argument usually says what the call is about. */
function Label({ tool: { toolName, input, metadata } }: { tool: ToolPart }) {
  if (metadata?.purpose) return metadata.purpose;
  const subject = Object.values(input).find((value) => typeof value === "string");
  return (
    <>
      {toolName} {subject && <code>{subject.slice(0, SUBJECT_CHARS)}</code>}
    </>
  );
}

export function ToolRow({ tool, live }: { tool: ToolPart; live: boolean }) {
  const state = stateOf(tool, live);
  const seconds = Math.round(tool.elapsedSeconds ?? 0);
  const aside = state === "done" ? seconds > 0 && t("thread.seconds", { seconds }) : t(`thread.tool.${state}`);
  return (
    <Fold {...LOOKS[state]} label={<Label tool={tool} />} aside={aside} urgent={state === "failed"}>
      <ToolDetail tool={tool} />
    </Fold>
  );
}
