import type { ReactNode } from "react";
import { t } from "#i18n";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Form } from "../ui/form.tsx";
import { ProblemNotice } from "../ui/problem.tsx";
import { useTask } from "../ui/use-task.ts";

type FormDialogProps = {
  title: string;
  action: string;
  danger?: boolean;
  onSubmit(): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
};

/** A dialog that closes once its action has worked, and otherwise says why it has not. */
export function FormDialog({ title, action, danger, onSubmit, onClose, children }: FormDialogProps) {
  const task = useTask();
  return (
    <Dialog title={title} onClose={onClose}>
      <Form onSubmit={() => task.busy || task.run(() => onSubmit().then(onClose))}>
        {children}
        {task.problem && <ProblemNotice role="alert" problem={task.problem} />}
        <div className="actions">
          <Button onClick={onClose}>{t("ui.cancel")}</Button>
          <Button type="submit" variant={danger ? "danger" : "primary"} aria-disabled={task.busy}>
            {action}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
