import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { t } from "#i18n";
import { Button, IconButton } from "./button.tsx";

const FIELD = ":is(input, select, textarea):enabled";

type DialogProps = {
  title: string;
  onClose(): void;
  className?: string;
  /** A click outside closes it: for one that holds nothing to lose. */
  casual?: boolean;
  /** A selector for what gets the focus, in place of the first field. */
  focus?: string;
  children: ReactNode;
};

/** A modal that is open for as long as it is mounted. Its first field gets the focus, which returns afterwards. */
export function Dialog({ title, onClose, className = "", casual, focus = FIELD, children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const titleId = useId();

  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>(focus)?.focus();
    return () => dialog?.close();
  }, [focus]);

  return (
    <dialog
      ref={ref}
      className={`dialog ${className}`}
      aria-labelledby={titleId}
      closedby={casual ? "any" : undefined}
      // React bubbles this event from a dialog inside this one.
      onClose={({ target, currentTarget }) => target === currentTarget && !currentTarget.open && onClose()}
    >
      <header>
        <h2 id={titleId}>{title}</h2>
        <IconButton icon={X} size="small" label={t("ui.close")} onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}

type ConfirmProps = DialogProps & { action: string; danger?: boolean; onConfirm(): void };

export function Confirm({ action, danger, onConfirm, children, ...dialog }: ConfirmProps) {
  return (
    <Dialog {...dialog}>
      <div className="stack">
        {children}
        <div className="actions">
          <Button onClick={dialog.onClose}>{t("ui.cancel")}</Button>
          <Button once variant={danger ? "danger" : "primary"} onClick={onConfirm}>
            {action}
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
