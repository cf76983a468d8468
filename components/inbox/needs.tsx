import { ArrowUpRight } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import { t } from "#i18n";
import type { Problem } from "../../lib/model/problem.ts";
import type { ThreadKey } from "../../lib/model/thread.ts";
import type { Need } from "../../lib/model/view.ts";
import { app } from "../../lib/react/worker/app.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { ProblemNotice } from "../ui/problem.tsx";
import { useTask } from "../ui/use-task.ts";
import { RequestForm } from "./request-form.tsx";

const FIRST_NEEDS = 20;

type Remedy = { readonly label: string; readonly primary?: boolean; run(): Promise<unknown> };

function Trouble({ problem, tone, remedies }: { problem?: Problem; tone: "danger" | "warning"; remedies: Remedy[] }) {
  const task = useTask();
  return (
    <>
      {problem && <ProblemNotice tone={tone} problem={problem} />}
      {task.problem && <ProblemNotice role="alert" problem={task.problem} />}
      <div className="actions">
        {remedies.map(({ label, primary, run }) => (
          <Button key={label} once variant={primary ? "primary" : "secondary"} onClick={() => task.run(run)}>
            {label}
          </Button>
        ))}
      </div>
    </>
  );
}

function bodyOf(need: Need): ReactNode {
  const { id } = need;
  switch (need.kind) {
    case "request":
      return <RequestForm request={need.request} onAnswer={(response) => app.call("need/answer", { id, response })} />;
    case "failure": {
      const dismiss = { label: t("ui.dismiss"), run: () => app.call("need/dismiss", { id }) };
      const resume = { label: t("inbox.continue"), primary: true, run: () => app.call("need/continue", { id }) };
      return (
        <Trouble tone="danger" problem={need.problem} remedies={need.canContinue ? [dismiss, resume] : [dismiss]} />
      );
    }
    case "held": {
      const entry = { thread: need.thread, id: need.item.id };
      const remove = { label: t("ui.remove"), run: () => app.call("outbox/remove", entry) };
      const release = { label: t("outbox.release"), primary: true, run: () => app.call("outbox/release", entry) };
      return (
        <>
          <p className="need-quote truncate" dir="auto">
            {need.item.preview}
          </p>
          <Trouble tone="warning" problem={need.item.problem} remedies={[remove, release]} />
        </>
      );
    }
  }
}

const NeedCard = memo(function NeedCard({ need, onOpen }: { need: Need; onOpen(thread: ThreadKey): void }) {
  return (
    <li className="need card">
      <div className="need-head">
        <span className="section-title truncate" dir="auto">
          {need.threadTitle || t("ui.untitled")}
        </span>
        <IconButton size="small" icon={ArrowUpRight} label={t("ui.open")} onClick={() => onOpen(need.thread)} />
      </div>
      {bodyOf(need)}
    </li>
  );
});

/** Every open approval, question, failed run and held message, across all connections. */
export function Needs({ needs, onOpen }: { needs: readonly Need[]; onOpen(thread: ThreadKey): void }) {
  const [limit, setLimit] = useState(FIRST_NEEDS);
  if (!needs.length) return null;
  return (
    <div className="stack">
      <ul className="plain-list needs" aria-label={t("inbox.title")}>
        {needs.slice(0, limit).map((need) => (
          <NeedCard key={need.id} need={need} onOpen={onOpen} />
        ))}
      </ul>
      {needs.length > limit && (
        <Button variant="quiet" onClick={() => setLimit(limit * 2)}>
          {t("outbox.more", { count: needs.length - limit })}
        </Button>
      )}
    </div>
  );
}
