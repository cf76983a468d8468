import { ArrowUpRight } from "lucide-react";
import { t } from "#i18n";
import type { ThreadKey } from "../../lib/model/thread.ts";
import type { ThreadRow } from "../../lib/model/view.ts";

export function Running({ threads, onOpen }: { threads: readonly ThreadRow[]; onOpen(thread: ThreadKey): void }) {
  return (
    <ul className="plain-list card running" aria-label={t("popup.running")}>
      {threads.map(({ id, title }) => (
        <li key={id}>
          <button type="button" className="menu-item" onClick={() => onOpen(id)}>
            <span className="dot" data-tone="info" />
            <span className="truncate" dir="auto">
              {title || t("ui.untitled")}
            </span>
            <ArrowUpRight />
          </button>
        </li>
      ))}
    </ul>
  );
}
