import { type KeyboardEvent, useLayoutEffect, useRef } from "react";
import { t } from "#i18n";
import type { OutboxItem } from "../../lib/model/view.ts";
import { app } from "../../lib/react/worker/app.ts";
import { Button } from "../ui/button.tsx";
import { Form } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { ProblemNotice } from "../ui/problem.tsx";
import { useTask } from "../ui/use-task.ts";

export type Edit = {
  readonly item: OutboxItem;
  readonly text: string;
  /** A save may put a new message in the item's place, which shows before the save is answered. */
  readonly saving?: true;
};

type EditorProps = { edit: Edit; gone: boolean; onChange(edit: Edit | undefined): void };

export function OutboxEditor({ edit: { item, text }, gone, onChange }: EditorProps) {
  const field = useRef<HTMLTextAreaElement>(null);
  const task = useTask();
  const canSave = !gone && (text.trim() !== "" || item.attachments > 0);

  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    const input = field.current;
    input?.focus();
    input?.setSelectionRange(input.value.length, input.value.length);
    input?.form?.scrollIntoView({ block: "nearest" });
    return () => {
      if (input?.form?.contains(document.activeElement)) opener?.focus();
    };
  }, []);

  const save = () =>
    task.run(async () => {
      onChange({ item, text, saving: true });
      await app.call("outbox/edit", { thread: item.thread, id: item.id, text }).catch((error) => {
        onChange({ item, text: field.current?.value ?? text });
        throw error;
      });
      onChange(undefined);
    });

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing || event.shiftKey || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Escape") onChange(undefined);
    else if (canSave) void save();
  }

  return (
    <Form className="outbox-editor" onSubmit={save}>
      {gone && (
        <Notice tone="warning" role="alert">
          {t("outbox.gone")}
        </Notice>
      )}
      <textarea
        ref={field}
        className="input"
        rows={3}
        dir="auto"
        aria-label={t("outbox.text")}
        value={text}
        onChange={({ target }) => onChange({ item, text: target.value })}
        onKeyDown={onKeyDown}
      />
      {task.problem && <ProblemNotice role="alert" problem={task.problem} />}
      <div className="actions">
        <Button size="small" onClick={() => onChange(undefined)}>
          {t("ui.cancel")}
        </Button>
        <Button size="small" variant="primary" type="submit" disabled={!canSave}>
          {t("ui.save")}
        </Button>
      </div>
    </Form>
  );
}
