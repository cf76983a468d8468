import { Archive, ArchiveRestore, Braces, FileDown, Pencil, Trash2 } from "lucide-react";
import { t } from "#i18n";
import type { Capability } from "../../lib/model/thread.ts";
import type { ThreadRow } from "../../lib/model/view.ts";
import { app } from "../../lib/react/worker/app.ts";
import { showDialog } from "../panel/dialogs.tsx";
import { onDemand } from "../panel/on-demand.tsx";
import { MenuItem } from "../ui/menu.tsx";

const RenameDialog = onDemand(async () => (await import("./thread-dialogs.tsx")).RenameDialog);
const DeleteDialog = onDemand(async () => (await import("./thread-dialogs.tsx")).DeleteDialog);

type ThreadActionsProps = {
  thread: Pick<ThreadRow, "id" | "title" | "archived">;
  /** Unknown for a thread that is not open, whose host then refuses what it cannot do. */
  capabilities?: readonly Capability[];
  onError(error: unknown): void;
};

/** The items of a thread's menu. */
export function ThreadActions({ thread, capabilities, onError }: ThreadActionsProps) {
  const { id: key, title, archived } = thread;
  const can = (capability: Capability) => capabilities?.includes(capability) ?? true;
  const save = (format: "markdown" | "json") =>
    import("./transfer.ts").then(({ exportThread }) => exportThread(key, title, format)).catch(onError);
  return (
    <>
      {can("rename") && (
        <MenuItem
          icon={Pencil}
          onClick={() => showDialog("rename", (close) => <RenameDialog thread={thread} onClose={close} />)}
        >
          {t("threads.rename")}
        </MenuItem>
      )}
      <MenuItem icon={FileDown} onClick={() => save("markdown")}>
        {t("threads.exportMarkdown")}
      </MenuItem>
      <MenuItem icon={Braces} onClick={() => save("json")}>
        {t("threads.exportJson")}
      </MenuItem>
      <MenuItem
        icon={archived ? ArchiveRestore : Archive}
        onClick={() => app.call("thread/archive", { key, archived: !archived }).catch(onError)}
      >
        {t(archived ? "threads.unarchive" : "threads.archive")}
      </MenuItem>
      {can("delete") && (
        <MenuItem
          icon={Trash2}
          danger
          onClick={() => showDialog("delete", (close) => <DeleteDialog thread={thread} onClose={close} />)}
        >
          {t("threads.delete")}
        </MenuItem>
      )}
    </>
  );
}
