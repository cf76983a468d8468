import type { Problem } from "../../lib/model/problem.ts";
import { causeText } from "../../lib/model/wording.ts";
import { Notice, type NoticeProps } from "./notice.tsx";

export { problemText } from "../../lib/model/wording.ts";

export function ProblemNotice({ problem, tone = "danger", ...rest }: NoticeProps & { problem: Problem }) {
  return (
    <Notice tone={tone} {...rest}>
      {causeText(problem.code)}{" "}
      {problem.detail && (
        <span className="problem-detail" dir="auto" title={problem.detail}>
          {problem.detail}
        </span>
      )}
    </Notice>
  );
}
