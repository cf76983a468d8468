import { ArrowDown, ArrowUp, CornerDownRight, Ellipsis, ListEnd, Trash2, Undo2 } from "lucide-react";
import { t } from "#i18n";
import { gistOf } from "../../lib/model/fence.ts";
import { textOf, type UserMessage } from "../../lib/model/message.ts";
import type { Placement, RunState } from "../../lib/model/run.ts";
import { useOpenThread, useThread } from "../../lib/react/worker/thread-context.tsx";
import { focusComposer } from "../panel/commands.tsx";
import { attempt } from "../panel/trouble.tsx";
import { IconButton } from "../ui/button.tsx";
import { Menu, MenuItem } from "../ui/menu.tsx";

const PREVIEW_CHARS = 200;

const previewOf = (message: UserMessage) =>
  gistOf(textOf(message)).slice(0, PREVIEW_CHARS) ||
  message.parts.map((part) => (part.type === "file" ? (part.filename ?? t("thread.file")) : "")).join(" ");

type QueuedProps = { run: RunState; lane: "queue" | "steerQueue"; message: UserMessage; index: number };

function Queued({ run, lane, message, index }: QueuedProps) {
  const { link } = useOpenThread();
  const can = useThread((view) => view.capabilities);
  const steering = lane === "steerQueue";
  const [before, after] = [run[lane][index - 1], run[lane][index + 1]];
  const ids = { runId: run.runId, messageId: message.id };
  const move = (placement: Placement, behavior: "steer" | "queue" = steering ? "steer" : "queue") =>
    attempt(link.offer("run/send", { ...ids, behavior, ...placement }));
  const takeBack = () => {
    attempt(link.offer("queue/take-back", { messageId: message.id }));
    focusComposer();
  };
  return (
    <li>
      {steering ? <CornerDownRight /> : <ListEnd />}
      <span className="truncate" dir="auto">
        {previewOf(message)}
      </span>
      {steering && <span className="badge">{t("composer.steering")}</span>}
      <IconButton once size="small" icon={Undo2} label={t("composer.takeBack")} onClick={takeBack} />
      <Menu size="small" icon={Ellipsis} label={t("composer.queueActions")}>
        {can.includes("reorder") && (
          <>
            <MenuItem icon={ArrowUp} disabled={!before} onClick={() => move({ insertBefore: before?.id })}>
              {t("composer.moveUp")}
            </MenuItem>
            <MenuItem icon={ArrowDown} disabled={!after} onClick={() => move({ insertAfter: after?.id })}>
              {t("composer.moveDown")}
            </MenuItem>
          </>
        )}
        {!steering && can.includes("steer") && (
          <MenuItem icon={CornerDownRight} onClick={() => move({}, "steer")}>
            {t("composer.steerNow")}
          </MenuItem>
        )}
        <MenuItem icon={Trash2} danger onClick={() => attempt(link.offer("run/dequeue", ids))}>
          {t("composer.discard")}
        </MenuItem>
      </Menu>
    </li>
  );
}

/** What the host has taken and will run next, in that order. */
export function Queue() {
  const run = useThread((view) => view.runs[0]);
  if (!run || run.queue.length + run.steerQueue.length === 0) return null;
  return (
    <ol className="plain-list queue" aria-label={t("composer.queue")}>
      {(["steerQueue", "queue"] as const).flatMap((lane) =>
        run[lane].map((message, index) => (
          <Queued key={message.id} run={run} lane={lane} message={message} index={index} />
        )),
      )}
    </ol>
  );
}
