import { ActionBarPrimitive, BranchPickerPrimitive, useAui, useAuiState } from "@assistant-ui/react";
import { ChevronLeft, ChevronRight, GitFork, Pencil, RefreshCw } from "lucide-react";
import { memo } from "react";
import { t } from "#i18n";
import { useWatch } from "../../lib/react/use-watch.ts";
import { app } from "../../lib/react/worker/app.ts";
import { useOpenThread } from "../../lib/react/worker/thread-context.tsx";
import { attempt } from "../panel/trouble.tsx";
import { IconButton } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy-button.tsx";

function Branches() {
  return (
    <div className="branches">
      <BranchPickerPrimitive.Previous asChild>
        <IconButton size="small" icon={ChevronLeft} label={t("thread.previousVersion")} />
      </BranchPickerPrimitive.Previous>
      <span>
        <BranchPickerPrimitive.Number /> / <BranchPickerPrimitive.Count />
      </span>
      <BranchPickerPrimitive.Next asChild>
        <IconButton size="small" icon={ChevronRight} label={t("thread.nextVersion")} />
      </BranchPickerPrimitive.Next>
    </div>
  );
}

function Fork({ beforeMessageId }: { beforeMessageId: string }) {
  const { link } = useOpenThread();
  if (!useWatch(link.transcript, (view) => view.capabilities.includes("fork"))) return null;
  const fork = () => attempt(app.call("thread/fork", { key: link.key, beforeMessageId }));
  return <IconButton once size="small" icon={GitFork} label={t("work.forkHere")} onClick={fork} />;
}

type MessageActionsProps = { id: string; user: boolean; hasText: boolean; forks: boolean };

export const MessageActions = memo(function MessageActions({ id, user, hasText, forks }: MessageActionsProps) {
  const aui = useAui();
  const canRedo = useAuiState(({ thread }) => thread.capabilities[user ? "edit" : "reload"]);
  // Some agents make a message of each step, and the reply is all of them.
  const step = useAuiState(({ thread, message }) => !user && thread.messages[message.index + 1]?.role === "assistant");
  if (!forks && (step || !(hasText || canRedo))) return null;
  return (
    <div className="message-actions">
      {forks && !user && <Branches />}
      {hasText && <CopyButton text={() => aui.message.getCopyText()} />}
      {canRedo && user && (
        <ActionBarPrimitive.Edit asChild>
          <IconButton size="small" icon={Pencil} label={t("thread.revise")} />
        </ActionBarPrimitive.Edit>
      )}
      {user && <Fork beforeMessageId={id} />}
      {forks && user && <Branches />}
      {canRedo && !user && (
        <ActionBarPrimitive.Reload asChild>
          <IconButton size="small" icon={RefreshCw} label={t("thread.regenerate")} />
        </ActionBarPrimitive.Reload>
      )}
    </div>
  );
});
