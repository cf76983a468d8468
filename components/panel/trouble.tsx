import { X } from "lucide-react";
import { useEffect } from "react";
import { t } from "#i18n";
import { type Problem, problemOf } from "../../lib/model/problem.ts";
import { Cell } from "../../lib/model/watchable.ts";
import { useWatch } from "../../lib/react/use-watch.ts";
import { app, useApp } from "../../lib/react/worker/app.ts";
import { shownThread } from "../../lib/react/worker/navigation.ts";
import { IconButton } from "../ui/button.tsx";
import { ProblemNotice } from "../ui/problem.tsx";

const failure = new Cell<Problem | undefined>(undefined);

export function reportError(error: unknown): void {
  failure.set(problemOf(error));
}

/** For something that the user just asked for, and that has no place of its own to fail in. */
export function attempt(work: Promise<unknown>): void {
  failure.set(undefined);
  work.catch(reportError);
}

/** The last failure on this thread, or else the worker's own trouble. */
export function Trouble() {
  const own = useWatch(failure);
  const workers = useApp((view) => view.problem);
  useEffect(() => shownThread.subscribe(() => failure.set(undefined)), []);
  const problem = own ?? workers;
  if (!problem) return null;
  const dismiss = () => (own ? failure.set(undefined) : attempt(app.call("problem/dismiss", {})));
  return (
    <ProblemNotice
      role="alert"
      className="trouble"
      problem={problem}
      actions={<IconButton icon={X} size="small" label={t("ui.dismiss")} onClick={dismiss} />}
    />
  );
}
