import { useCallback, useState } from "react";
import { t } from "#i18n";
import type { ThreadKey } from "../../lib/model/thread.ts";
import type { Job } from "../../lib/model/work.ts";
import { app } from "../../lib/react/worker/app.ts";
import { useQuery } from "../panel/use-query.ts";
import { Output, SHOWN_CHARS } from "../thread/output.tsx";
import { Button } from "../ui/button.tsx";
import { ProblemNotice } from "../ui/problem.tsx";

const PAGE_BYTES = 16_000;

/** The end of a job's output. It is read again when the job ends, and when the user asks. */
export function JobLog({ threadKey: key, job: { id, command, status } }: { threadKey: ThreadKey; job: Job }) {
  const [asked, ask] = useState({ bytes: PAGE_BYTES });
  const { value, problem } = useQuery(
    useCallback(() => app.call("thread/jobOutput", { key, id, ...asked }), [key, id, asked, status]),
  );
  return (
    <>
      {problem && <ProblemNotice problem={problem} />}
      {value?.earlier === "pruned" && <p className="hint">{t("work.pruned")}</p>}
      {value?.earlier === "none" && !value.text && <p className="hint">{t("work.noOutput")}</p>}
      {value?.text && <Output title={command ?? t("thread.result")} text={value.text} />}
      <div className="actions">
        {value?.earlier === "more" && asked.bytes < SHOWN_CHARS && (
          <Button size="small" onClick={() => ask({ bytes: Math.min(SHOWN_CHARS, 2 * asked.bytes) })}>
            {t("work.earlier")}
          </Button>
        )}
        {(status === "running" || problem) && (
          <Button size="small" onClick={() => ask({ ...asked })}>
            {t("work.refresh")}
          </Button>
        )}
      </div>
    </>
  );
}
