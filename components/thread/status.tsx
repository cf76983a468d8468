import "./status.css";
import { useComposerResume } from "@assistant-ui/core/react";
import { Play } from "lucide-react";
import { t } from "#i18n";
import { type Problem, problemOfRun } from "../../lib/model/problem.ts";
import { openRequests } from "../../lib/model/run.ts";
import type { ThreadState } from "../../lib/model/thread.ts";
import { useOpenThread, useThread } from "../../lib/react/worker/thread-context.tsx";
import { focusComposer } from "../panel/commands.tsx";
import { showDialog } from "../panel/dialogs.tsx";
import { onDemand } from "../panel/on-demand.tsx";
import { attempt } from "../panel/trouble.tsx";
import { Button } from "../ui/button.tsx";
import { problemText } from "../ui/problem.tsx";
import { confirmAction } from "../work/session-actions.tsx";
import { useConnection } from "./use-connection.ts";

const EditConnection = onDemand(async () => (await import("../connections/edit-connection.tsx")).EditConnection);

const RUN_TONES = {
  ready: undefined,
  asleep: "neutral",
  running: "info",
  stopping: "info",
  waiting: "warning",
  stopped: "neutral",
  error: "danger",
} as const;
const LINK_TONES = {
  standby: "success",
  connected: "success",
  connecting: "neutral",
  retrying: "warning",
  stopped: "danger",
} as const;

function runStateOf({ runs: [run], capabilities }: ThreadState): keyof typeof RUN_TONES {
  if (!run) return capabilities.includes("resume") ? "asleep" : "ready";
  if (run.stopping) return "stopping";
  return run.status === "input-required" || openRequests(run).length > 0 ? "waiting" : run.status;
}

/** What to do about a server that cannot be used, without leaving the panel. */
function Remedies({ problem }: { problem: Problem }) {
  const { link } = useOpenThread();
  const connection = useConnection();
  const asksToken = problem.code === "token-refused";
  const retry = () => attempt(link.call("reconnect", {}));
  const edit = () =>
    connection &&
    showDialog("connection", (close) => (
      <EditConnection connection={connection} asksToken={asksToken} onClose={close} />
    ));
  return (
    <>
      <Button size="small" variant="quiet" onClick={asksToken ? retry : edit}>
        {t(asksToken ? "thread.retry" : "thread.connectionSettings")}
      </Button>
      <Button size="small" onClick={asksToken ? edit : retry}>
        {t(asksToken ? "thread.enterToken" : "thread.retry")}
      </Button>
    </>
  );
}

/** One line for the connection and the run, and under it what is wrong and what to do. */
export function Status() {
  const { link } = useOpenThread();
  const { resume } = useComposerResume();
  const name = useConnection()?.name;
  const linkState = useThread((view) => view.link);
  const notice = useThread((view) => view.notice);
  const error = useThread((view) => view.runs[0]?.error);
  const run = useThread(runStateOf);
  const can = useThread((view) => view.capabilities);

  const offline = "problem" in linkState;
  // One cause at a time: the first that stands in the user's way.
  const resumable = !offline && notice !== undefined && can.includes("resume");
  const problem = offline ? linkState.problem : error && !resumable ? problemOfRun(error) : notice;
  const tone = (offline ? undefined : (RUN_TONES[run] ?? (notice && "warning"))) ?? LINK_TONES[linkState.status];
  const parked = run === "stopped" || run === "error";
  // The link to a model's thread is up even when the model's server is not.
  const nameOnly = linkState.status === "standby" || (!offline && problem?.code === "unreachable");
  const words = [
    (run !== "ready" || !offline) && linkState.status !== "connecting" && t(`thread.run.${run}`),
    nameOnly ? name : t(`thread.link.${linkState.status}`, { name: name ?? "" }),
  ];
  return (
    <div className="status" data-tone={tone} data-troubled={problem && ""}>
      <div role="status">
        <p className="status-line">
          <span className="dot" />
          <span className="truncate">{words.filter(Boolean).join(" · ")}</span>
        </p>
        {problem && <p className="status-problem">{problemText(problem)}</p>}
      </div>
      <div className="actions">
        {offline && <Remedies problem={linkState.problem} />}
        {resumable && (
          <Button size="small" onClick={() => confirmAction(link.key, "resume")}>
            {t("work.resume.action")}
          </Button>
        )}
        {parked && !resumable && can.includes("continue") && (
          <Button
            onClick={() => {
              resume();
              focusComposer();
            }}
            size="small"
            icon={Play}
          >
            {t("thread.continue")}
          </Button>
        )}
      </div>
    </div>
  );
}
