import { ComposerPrimitive, ThreadPrimitive, useAuiState } from "@assistant-ui/react";
import { useEffect } from "react";
import { t } from "#i18n";
import { focusComposer } from "../panel/commands.tsx";
import { Button } from "../ui/button.tsx";

/** Edits a sent message, which starts a new branch beside it. */
export function Reviser() {
  const files = useAuiState(({ composer }) => composer.attachments.map(({ name }) => name).join(", "));
  useEffect(() => focusComposer, []);
  return (
    <ThreadPrimitive.ViewportProvider>
      <ComposerPrimitive.Root className="reviser">
        <ComposerPrimitive.Input
          className="input"
          dir="auto"
          aria-label={t("thread.revisedText")}
          maxRows={12}
          autoFocus
          addAttachmentOnPaste={false}
        />
        <div className="actions">
          <span className="hint truncate">{files}</span>
          <ComposerPrimitive.Cancel asChild>
            <Button size="small">{t("ui.cancel")}</Button>
          </ComposerPrimitive.Cancel>
          <ComposerPrimitive.Send asChild>
            <Button size="small" variant="primary">
              {t("thread.runAgain")}
            </Button>
          </ComposerPrimitive.Send>
        </div>
      </ComposerPrimitive.Root>
    </ThreadPrimitive.ViewportProvider>
  );
}
