import { useState } from "react";
import { t } from "#i18n";
import type { ThreadKey } from "../../lib/model/thread.ts";
import type { OutboxItem } from "../../lib/model/view.ts";
import { Button } from "../ui/button.tsx";
import { type Edit, OutboxEditor } from "./outbox-editor.tsx";
import { OutboxRow } from "./outbox-row.tsx";
import "./outbox.css";

const FIRST_ROWS = 50;

type OutboxProps = {
  items: readonly OutboxItem[];
  /** The thread on screen, which its own messages need not name. */
  current?: ThreadKey;
  /** The screen already says why that thread's messages wait. */
  explained?: boolean;
  onOpen?(thread: ThreadKey): void;
};

/** Every unsettled message, a line each. A thread and a reason are named once for the neighbours that share them. */
export function Outbox({ items, current, explained, onOpen }: OutboxProps) {
  const [limit, setLimit] = useState(FIRST_ROWS);
  // Kept above the rows, so that what was typed is still there if the message leaves meanwhile.
  const [edit, setEdit] = useState<Edit>();
  if (!items.length && !edit) return null;

  const shown = items.slice(0, limit);
  const edited = shown.find(({ id }) => id === edit?.item.id);
  const editor = edit && <OutboxEditor edit={edit} gone={!edited && !edit.saving} onChange={setEdit} />;

  return (
    <div className="outbox">
      {!edited && editor}
      <ul className="plain-list" aria-label={t("outbox.title")}>
        {shown.map((item, index) => {
          const previous = shown[index - 1];
          const sameThread = item.thread === (previous?.thread ?? current);
          const known =
            (explained && item.thread === current) || (sameThread && item.problem?.code === previous?.problem?.code);
          return (
            <OutboxRow
              key={item.id}
              item={item}
              namesThread={!sameThread}
              repeatsReason={known && item.state !== "held"}
              onOpen={sameThread || item.thread === current ? undefined : onOpen}
              onEdit={setEdit}
            >
              {item === edited && editor}
            </OutboxRow>
          );
        })}
      </ul>
      {items.length > limit && (
        <Button size="small" variant="quiet" className="outbox-more" onClick={() => setLimit(limit * 2)}>
          {t("outbox.more", { count: items.length - limit })}
        </Button>
      )}
    </div>
  );
}
