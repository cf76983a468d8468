import { Eraser, GitFork, Power, Shrink } from "lucide-react";
import { t } from "#i18n";
import type { ThreadKey } from "../../lib/model/thread.ts";
import { app } from "../../lib/react/worker/app.ts";
import { useOpenThread, useThread } from "../../lib/react/worker/thread-context.tsx";
import { showDialog } from "../panel/dialogs.tsx";
import { onDemand } from "../panel/on-demand.tsx";
import { attempt } from "../panel/trouble.tsx";
import { MenuItem } from "../ui/menu.tsx";

const FormDialog = onDemand(async () => (await import("../panel/form-dialog.tsx")).FormDialog);

const CONFIRMED = [
  ["compact", Shrink],
  ["clear", Eraser],
  ["shutdown", Power],
] as const;

/** Asks before an action that cannot be taken back. */
export function confirmAction(key: ThreadKey, action: "compact" | "clear" | "shutdown" | "resume"): void {
  showDialog(action, (close) => (
    <FormDialog
      title={t(`work.${action}.title`)}
      action={t(`work.${action}.action`)}
      danger={action === "clear" || action === "shutdown"}
      onSubmit={() => app.call(`thread/${action}`, { key })}
      onClose={close}
    >
      <p>{t(`work.${action}.hint`)}</p>
    </FormDialog>
  ));
}

/** The menu items for what a coding agent's session can do. */
export function SessionActions() {
  const { key } = useOpenThread().link;
  const can = useThread((view) => view.capabilities);
  const actions = CONFIRMED.filter(([action]) => can.includes(action));
  if (actions.length === 0 && !can.includes("fork")) return null;
  return (
    <>
      {can.includes("fork") && (
        <MenuItem icon={GitFork} onClick={() => attempt(app.call("thread/fork", { key }))}>
          {t("work.fork")}
        </MenuItem>
      )}
      {actions.map(([action, icon]) => (
        <MenuItem key={action} icon={icon} onClick={() => confirmAction(key, action)}>
          {t(`work.${action}.action`)}
        </MenuItem>
      ))}
      <hr />
    </>
  );
}
