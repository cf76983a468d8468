import { useState } from "react";
import { t } from "#i18n";
import type { ThreadRow } from "../../lib/model/view.ts";
import { app } from "../../lib/react/worker/app.ts";
import { FormDialog } from "../panel/form-dialog.tsx";
import { TextField } from "../ui/field.tsx";

type ThreadDialogProps = { thread: Pick<ThreadRow, "id" | "title">; onClose(): void };

export function RenameDialog({ thread, onClose }: ThreadDialogProps) {
  const [title, setTitle] = useState(thread.title ?? "");
  return (
    <FormDialog
      title={t("threads.renameTitle")}
      action={t("threads.rename")}
      onSubmit={() => app.call("thread/rename", { key: thread.id, title: title.trim() })}
      onClose={onClose}
    >
      <TextField
        label={t("threads.title")}
        dir="auto"
        required
        pattern=".*\S.*"
        value={title}
        onChange={({ target }) => setTitle(target.value)}
        onFocus={({ target }) => target.select()}
      />
    </FormDialog>
  );
}

export function DeleteDialog({ thread, onClose }: ThreadDialogProps) {
  return (
    <FormDialog
      title={t("threads.deleteTitle")}
      action={t("threads.delete")}
      danger
      onSubmit={() => app.call("thread/delete", { key: thread.id })}
      onClose={onClose}
    >
      <p>{t("threads.deleteHint", { title: thread.title ?? t("ui.untitled") })}</p>
    </FormDialog>
  );
}
