import { ArrowUpRight, Paperclip, Pause, Pencil, Play, Trash2 } from "lucide-react";
import { memo, type ReactNode, useRef } from "react";
import { t } from "#i18n";
import type { ThreadKey } from "../../lib/model/thread.ts";
import type { OutboxItem } from "../../lib/model/view.ts";
import { app } from "../../lib/react/worker/app.ts";
import { IconButton } from "../ui/button.tsx";
import { ProblemNotice, problemText } from "../ui/problem.tsx";
import { useTask } from "../ui/use-task.ts";
import type { Edit } from "./outbox-editor.tsx";

const TONES = { queued: "neutral", held: "warning", sending: "info" } as const;

type RowProps = {
  item: OutboxItem;
  namesThread: boolean;
  repeatsReason: boolean;
  onOpen?(thread: ThreadKey): void;
  onEdit(edit: Edit): void;
  children?: ReactNode;
};

export const OutboxRow = memo(function OutboxRow(props: RowProps) {
  const { item, namesThread, repeatsReason, onOpen, onEdit, children } = props;
  const row = useRef<HTMLLIElement>(null);
  const task = useTask();
  const entry = { thread: item.thread, id: item.id };
  const held = item.state === "held";
  const reason = item.problem && problemText(item.problem);
  const plainReason = repeatsReason || item.problem?.code === "held-by-user";

  const toggle = () => task.run(() => app.call(held ? "outbox/release" : "outbox/hold", entry));
  const edit = () => task.run(async () => onEdit({ item, ...(await app.call("outbox/read", entry)) }));
  const remove = () => {
    const neighbour = row.current?.nextElementSibling ?? row.current?.previousElementSibling;
    neighbour?.querySelector<HTMLElement>(".outbox-line button")?.focus({ preventScroll: true });
    return task.run(() => app.call("outbox/remove", entry));
  };

  return (
    <li ref={row} className="outbox-row" data-state={item.state}>
      {namesThread && (
        <div className="outbox-thread" data-title={item.threadTitle || t("ui.untitled")}>
          {onOpen && (
            <IconButton size="small" icon={ArrowUpRight} label={t("ui.open")} onClick={() => onOpen(item.thread)} />
          )}
        </div>
      )}
      <div className="outbox-line">
        <span className="badge" data-tone={TONES[item.state]} title={reason}>
          {t(`outbox.${item.state}`)}
        </span>
        <span className="outbox-text truncate" dir="auto" title={item.preview}>
          {item.preview}
        </span>
        {item.attachments > 0 && (
          <span className="outbox-files" role="img" aria-label={t("outbox.attachments", item.attachments)}>
            <Paperclip />
            {item.attachments}
          </span>
        )}
        {item.state !== "sending" && (
          <span className="outbox-actions">
            <IconButton
              once
              size="small"
              icon={held ? Play : Pause}
              label={t(held ? "outbox.release" : "outbox.hold")}
              onClick={toggle}
            />
            <IconButton size="small" icon={Pencil} label={t("ui.edit")} onClick={edit} />
            <IconButton once size="small" icon={Trash2} label={t("ui.remove")} onClick={remove} />
          </span>
        )}
      </div>
      {reason && <p className={plainReason ? "visually-hidden" : "outbox-reason"}>{reason}</p>}
      {task.problem && <ProblemNotice role="alert" problem={task.problem} />}
      {children}
    </li>
  );
});
