import { t } from "#i18n";
import type { Problem, ProblemCode } from "../../lib/model/problem.ts";
import { Notice, type NoticeProps } from "./notice.tsx";

/** A message's key cannot hold a hyphen. */
const wordingOf = (code: ProblemCode) => t(`problem.${code.replaceAll("-", "_")}` as "problem.unexpected");

/** The cause and its detail on one line. */
export function problemText({ code, detail }: Problem): string {
  return detail ? `${wordingOf(code)} (${detail})` : wordingOf(code);
}

export function ProblemNotice({ problem, tone = "danger", ...rest }: NoticeProps & { problem: Problem }) {
  return (
    <Notice tone={tone} {...rest}>
      {wordingOf(problem.code)}{" "}
      {problem.detail && (
        <span className="problem-detail" dir="auto" title={problem.detail}>
          {problem.detail}
        </span>
      )}
    </Notice>
  );
}
