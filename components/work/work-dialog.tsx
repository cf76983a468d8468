import { Circle, CircleCheck, CircleDashed, CircleSlash, CircleX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { t } from "#i18n";
import type { Work } from "../../lib/model/work.ts";
import { useWatch } from "../../lib/react/use-watch.ts";
import { app } from "../../lib/react/worker/app.ts";
import type { ThreadLink } from "../../lib/react/worker/thread-link.ts";
import { Fold } from "../thread/fold.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { TextField } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { ProblemNotice } from "../ui/problem.tsx";
import { useTask } from "../ui/use-task.ts";
import { DelegateTranscript } from "./delegate-transcript.tsx";
import { JobLog } from "./job-log.tsx";

const LOOKS = {
  open: { icon: Circle, tone: "neutral" },
  running: { icon: CircleDashed, tone: "info" },
  done: { icon: CircleCheck, tone: "success" },
  failed: { icon: CircleX, tone: "danger" },
  stopped: { icon: CircleSlash, tone: "neutral" },
  cancelled: { icon: CircleSlash, tone: "neutral" },
} as const;

const tokens = new Intl.NumberFormat(undefined, { notation: "compact" });

function Section({ title, children }: { title: string; children: readonly ReactNode[] }) {
  if (children.length === 0) return null;
  return (
    <section>
      <h3 className="section-title">{title}</h3>
      {children}
    </section>
  );
}

function Facts({ work: { folder, branch, context, cost } }: { work: Work }) {
  const meter = context && (
    <>
      <meter
        aria-label={t("work.context")}
        value={context.used}
        max={context.size}
        high={0.85 * context.size}
        optimum={0}
      />{" "}
      {t("work.tokens", { used: tokens.format(context.used), size: tokens.format(context.size) })}
    </>
  );
  const facts = { folder, branch, context: meter, cost };
  return (
    <dl className="facts">
      {(["folder", "branch", "context", "cost"] as const).map(
        (name) =>
          facts[name] && (
            <div key={name}>
              <dt className="muted">{t(`work.${name}`)}</dt>
              <dd>{facts[name]}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function WorkDialog({ link, onClose }: { link: ThreadLink; onClose(): void }) {
  const { key } = link;
  const work = useWatch(link.view, (view) => view.work);
  const can = useWatch(link.view, (view) => view.capabilities);
  const task = useTask();
  const [typed, setTyped] = useState<string>();
  if (!work) return null;
  const objective = typed ?? work.goal?.objective ?? "";
  return (
    <Dialog className="work" title={t("work.title")} onClose={onClose}>
      <div className="stack">
        <Facts work={work} />
        {task.problem && <ProblemNotice role="alert" problem={task.problem} />}
        {(work.goal || can.includes("goal")) && (
          <Form
            className="goal"
            onSubmit={() => task.run(() => app.call("thread/goal", { key, objective: objective.trim() }))}
          >
            <TextField
              label={t("work.goal")}
              hint={work.goal?.status}
              dir="auto"
              value={objective}
              onChange={({ target }) => setTyped(target.value)}
              readOnly={!can.includes("goal")}
            />
            {can.includes("goal") && <Button type="submit">{t("work.setGoal")}</Button>}
          </Form>
        )}
        <Section title={t("work.tasks")}>
          {work.tasks.map(({ id, description, status }) => {
            const { icon: Icon, tone } = LOOKS[status];
            return (
              <p key={id} className="task" data-tone={tone}>
                <Icon role="img" aria-label={t(`work.status.${status}`)} />
                <span dir="auto">{description}</span>
              </p>
            );
          })}
        </Section>
        <Section title={t("work.jobs")}>
          {work.jobs.map((job) => (
            <Fold
              key={job.id}
              {...LOOKS[job.status]}
              label={job.description}
              aside={job.exitCode ? t("work.exit", { code: job.exitCode }) : t(`work.status.${job.status}`)}
            >
              <JobLog threadKey={key} job={job} />
            </Fold>
          ))}
        </Section>
        <Section title={t("work.delegates")}>
          {work.delegates.map(({ id, ns, description, status }) => (
            <Fold key={id} {...LOOKS[status]} label={description} aside={t(`work.status.${status}`)}>
              <DelegateTranscript threadKey={key} ns={ns} />
              {status === "running" && can.includes("stop-delegate") && (
                <Button
                  size="small"
                  variant="danger"
                  onClick={() => task.run(() => app.call("thread/stopDelegate", { key, id }))}
                >
                  {t("work.stopDelegate")}
                </Button>
              )}
            </Fold>
          ))}
        </Section>
      </div>
    </Dialog>
  );
}
