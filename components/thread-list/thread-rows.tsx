import { Ellipsis, Folder } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { VList, type VListHandle } from "virtua";
import { t } from "#i18n";
import type { ThreadKey } from "../../lib/model/thread.ts";
import type { ThreadRow } from "../../lib/model/view.ts";
import { app, useApp } from "../../lib/react/worker/app.ts";
import { Menu } from "../ui/menu.tsx";
import { groupThreads } from "./group-threads.ts";
import { ThreadActions } from "./thread-actions.tsx";

const PAGE_ROWS = 100;
const ALL_ROWS = Number.MAX_SAFE_INTEGER;
const LOAD_AHEAD_PX = 800;
const DAY_MS = 86_400_000;
const TONES = { running: "info", waiting: "warning", error: "danger" };

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const day = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const month = new Intl.DateTimeFormat(undefined, { month: "short", year: "numeric" });

function when(time: number): string {
  if (!time) return "";
  if (new Date(time).toDateString() === new Date().toDateString()) return clock.format(time);
  return (Date.now() - time < 300 * DAY_MS ? day : month).format(time);
}

type Handlers = { onOpen(key: ThreadKey): void; onError(error: unknown): void };

function Row({ row, onOpen, onError }: Handlers & { row: ThreadRow }) {
  const current = useApp((view) => view.current === row.id);
  return (
    <div className="thread-row">
      <button type="button" className="thread-choice" aria-current={current} onClick={() => onOpen(row.id)}>
        <span className="truncate" dir="auto">
          {row.title ?? t("ui.untitled")}
        </span>
        {row.activity ? (
          <span className="badge" data-tone={TONES[row.activity]}>
            {t(`threads.activity.${row.activity}`)}
          </span>
        ) : (
          <span className="hint">{when(row.updatedAt)}</span>
        )}
      </button>
      <Menu size="small" icon={Ellipsis} label={t("threads.actions")}>
        <ThreadActions thread={row} onError={onError} />
      </Menu>
    </div>
  );
}

/** The thread list. The worker mounts more of it as the user scrolls, and only the rows in view are drawn. */
export function ThreadRows({ archived, ...handlers }: Handlers & { archived: boolean }) {
  const [limit, setLimit] = useState(PAGE_ROWS);
  const [expanded, setExpanded] = useState<ReadonlySet<string>>(new Set());
  const list = useRef<VListHandle>(null);
  const rows = useApp((view) => view.threads);
  const more = useApp((view) => view.moreThreads);
  const connections = useApp((view) => view.connections);
  const items = useMemo(
    () =>
      groupThreads(
        rows.filter((row) => row.archived === archived),
        connections,
        expanded,
      ),
    [rows, archived, connections, expanded],
  );

  // Any later row may belong to any group, so a grouped list takes them all once its first page is on show.
  if (more && limit < ALL_ROWS && items[0] && "heading" in items[0]) setLimit(ALL_ROWS);

  useEffect(() => app.setContext({ threads: { limit, archived } }), [limit, archived]);
  useEffect(() => () => app.setContext({}), []);

  if (items.length === 0)
    return <p className="switcher-note late muted">{t(archived ? "threads.noneArchived" : "threads.none")}</p>;
  const loadAhead = (offset: number) => {
    const left = list.current ? list.current.scrollSize - list.current.viewportSize - offset : 0;
    if (more && rows.length >= limit && left < LOAD_AHEAD_PX) setLimit(2 * limit);
  };
  return (
    <VList ref={list} className="switcher-list" data={items} onScroll={loadAhead}>
      {(item) => {
        if ("heading" in item)
          return (
            <h3 key={item.id} className="thread-group section-title" title={item.project}>
              {item.project && <Folder />}
              <span className="truncate">{item.heading}</span>
            </h3>
          );
        if ("id" in item) return <Row key={item.id} row={item} {...handlers} />;
        return (
          <button
            key={`rest ${item.group}`}
            type="button"
            className="thread-choice thread-rest"
            onClick={() => setExpanded(new Set(expanded).add(item.group))}
          >
            {t("threads.showMore", { count: item.hidden })}
          </button>
        );
      }}
    </VList>
  );
}
