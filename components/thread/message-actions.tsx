import { ActionBarPrimitive, BranchPickerPrimitive, useAuiState } from "@assistant-ui/react";
import { Check, ChevronLeft, ChevronRight, Copy, GitFork, Pencil, RefreshCw } from "lucide-react";
import { t } from "#i18n";
import { useWatch } from "../../lib/react/use-watch.ts";
import { app } from "../../lib/react/worker/app.ts";
import { useOpenThread } from "../../lib/react/worker/thread-context.tsx";
import { attempt } from "../panel/trouble.tsx";
import { IconButton } from "../ui/button.tsx";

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

function Fork() {
  const { link } = useOpenThread();
  const beforeMessageId = useAuiState(({ message }) => message.id);
  if (!useWatch(link.transcript, (view) => view.capabilities.includes("fork"))) return null;
  const fork = () => attempt(app.call("thread/fork", { key: link.key, beforeMessageId }));
  return <IconButton once size="small" icon={GitFork} label={t("work.forkHere")} onClick={fork} />;
}

export function MessageActions() {
  const user = useAuiState(({ message }) => message.role === "user");
  const live = useAuiState(
    ({ message }) => message.status?.type === "running" || message.status?.type === "requires-action",
  );
  const hasText = useAuiState(({ message }) => message.parts.some((part) => part.type === "text"));
  const copied = useAuiState(({ message }) => message.isCopied);
  const forks = useAuiState(({ message }) => message.branchCount > 1);
  const canRedo = useAuiState(({ thread }) => thread.capabilities[user ? "edit" : "reload"]);
  // Some agents make a message of each step, and the reply is all of them.
  const step = useAuiState(({ thread, message }) => !user && thread.messages[message.index + 1]?.role === "assistant");
  if (live || !(forks || (!step && (hasText || canRedo)))) return null;
  return (
    <div className="message-actions">
      {forks && <Branches />}
      {hasText && (
        <ActionBarPrimitive.Copy asChild>
          <IconButton size="small" icon={copied ? Check : Copy} label={t(copied ? "ui.copied" : "ui.copy")} />
        </ActionBarPrimitive.Copy>
      )}
      {canRedo && user && (
        <ActionBarPrimitive.Edit asChild>
          <IconButton size="small" icon={Pencil} label={t("thread.revise")} />
        </ActionBarPrimitive.Edit>
      )}
      {user && <Fork />}
      {canRedo && !user && (
        <ActionBarPrimitive.Reload asChild>
          <IconButton size="small" icon={RefreshCw} label={t("thread.regenerate")} />
        </ActionBarPrimitive.Reload>
      )}
    </div>
  );
}
