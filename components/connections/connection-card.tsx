import { useId, useState } from "react";
import { t } from "#i18n";
import type { ConnectionView } from "../../lib/model/connection.ts";
import { parseThreadKey } from "../../lib/model/thread.ts";
import { app, useApp } from "../../lib/react/worker/app.ts";
import { Button } from "../ui/button.tsx";
import { Confirm } from "../ui/dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import { ProblemNotice } from "../ui/problem.tsx";
import { useTask } from "../ui/use-task.ts";
import { askForAccess } from "./access.ts";
import { EditConnection, inputOf } from "./edit-connection.tsx";

const TONES = { standby: "neutral", connecting: "info", connected: "success", retrying: "warning", stopped: "danger" };

function RemoveDialog({ connection: { id, name }, onClose }: { connection: ConnectionView; onClose(): void }) {
  const unsent = useApp(
    ({ outbox }) => outbox.filter((item) => parseThreadKey(item.thread).connectionId === id).length,
  );
  const task = useTask();
  // Forced only once the user has been told what would be lost.
  const force = unsent > 0 || task.problem?.code === "unsent-messages";
  return (
    <Confirm
      danger
      title={t("connections.removeTitle", { name })}
      action={t("ui.remove")}
      onConfirm={() => task.run(() => app.call("connection/remove", { id, force }))}
      onClose={onClose}
    >
      <p>{t("connections.removeBody")}</p>
      {unsent > 0 && <Notice tone="warning">{t("connections.removeUnsent", unsent)}</Notice>}
      {task.problem && <ProblemNotice role="alert" problem={task.problem} />}
    </Confirm>
  );
}

export function ConnectionCard({ connection }: { connection: ConnectionView }) {
  const { name, kind, address, model, link } = connection;
  // A model's server is reached only for a reply, so nothing says that it is up.
  const status = model && link.status === "connected" ? "standby" : link.status;
  const [dialog, setDialog] = useState<"edit" | "remove">();
  const [tested, setTested] = useState(false);
  const task = useTask();
  const nameId = useId();
  const button = { size: "small", "aria-describedby": nameId } as const;

  const test = () =>
    task.run(async () => {
      setTested(false);
      await askForAccess(connection);
      await app.call("connection/test", inputOf(connection));
      setTested(true);
    });

  function open(next: "edit" | "remove") {
    task.clear();
    setTested(false);
    setDialog(next);
  }

  return (
    <li className="connection card">
      <div className="connection-head">
        <h3 id={nameId} className="truncate" dir="auto">
          {name}
        </h3>
        <span className="badge" data-tone={TONES[status]}>
          {t(`connections.links.${status}`)}
        </span>
      </div>
      <p className="hint">{[t(`connections.kinds.${kind}`), address, model].filter(Boolean).join(" · ")}</p>
      {task.problem ? (
        <ProblemNotice role="alert" problem={task.problem} />
      ) : (
        !tested && "problem" in link && <ProblemNotice tone="warning" problem={link.problem} />
      )}
      <div className="actions">
        <span className="form-status" aria-live="polite" data-passed={tested || undefined}>
          {task.busy ? t("connections.testing") : tested && t("connections.passed")}
        </span>
        <Button {...button} onClick={test}>
          {t("connections.test")}
        </Button>
        <Button {...button} onClick={() => open("edit")}>
          {t("ui.edit")}
        </Button>
        <Button {...button} variant="danger" onClick={() => open("remove")}>
          {t("ui.remove")}
        </Button>
      </div>
      {dialog === "edit" && <EditConnection connection={connection} onClose={() => setDialog(undefined)} />}
      {dialog === "remove" && <RemoveDialog connection={connection} onClose={() => setDialog(undefined)} />}
    </li>
  );
}
