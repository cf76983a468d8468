import "./work.css";
import { Bot, ChevronUp, Gauge, ListChecks, SquareTerminal } from "lucide-react";
import { t } from "#i18n";
import { folderName, type Work } from "../../lib/model/work.ts";
import { useOpenThread } from "../../lib/react/worker/thread-context.tsx";
import { showDialog } from "../panel/dialogs.tsx";
import { onDemand } from "../panel/on-demand.tsx";
import { IconButton } from "../ui/button.tsx";

const WorkDialog = onDemand(async () => (await import("./work-dialog.tsx")).WorkDialog);

const running = (items: readonly { status: string }[]) => items.filter(({ status }) => status === "running").length;

/** One line on what a coding agent has going on. It opens to the rest. */
export function WorkBar({ work: { tasks, jobs, delegates, goal, folder, branch, context, cost } }: { work: Work }) {
  const { link } = useOpenThread();
  const place = [folder && folderName(folder), branch].filter(Boolean).join(" · ");
  const doing = tasks.find(({ status }) => status === "running")?.description ?? goal?.objective ?? place;
  const finished = tasks.filter(({ status }) => status === "done" || status === "cancelled").length;
  const counts = [
    { Icon: ListChecks, label: t("work.tasks"), count: tasks.length > 0 && `${finished}/${tasks.length}` },
    { Icon: SquareTerminal, label: t("work.jobs"), count: running(jobs) },
    { Icon: Bot, label: t("work.delegates"), count: running(delegates) },
  ].filter(({ count }) => count);
  return (
    <div className="work-bar">
      <span className="truncate" dir="auto">
        {doing || t("work.title")}
      </span>
      {counts.map(({ Icon, label, count }) => (
        <span key={label} title={label}>
          <Icon />
          {count}
        </span>
      ))}
      {context && context.size > 0 && (
        <span title={t("work.context")}>
          <Gauge />
          {Math.round((100 * context.used) / context.size)}%
        </span>
      )}
      {cost && <span title={t("work.cost")}>{cost}</span>}
      <IconButton
        size="small"
        icon={ChevronUp}
        label={t("work.title")}
        onClick={() => showDialog("work", (close) => <WorkDialog link={link} onClose={close} />)}
      />
    </div>
  );
}
