import type { ThreadList } from "../../model/backend.ts";
import type { ListedThread } from "../../model/thread.ts";
import { Cell } from "../../model/watchable.ts";
import { reuse } from "../thread/reuse.ts";
import { rowOf } from "../thread/summary.ts";
import type { Thread } from "../wire.ts";
import type { Hub } from "./hub.ts";
import { refresher } from "./refresher.ts";

const PAGE_ROWS = 100;
const REST_MS = 500;
const RETRY_MS = 5000;

type Page = { readonly data: readonly Thread[] | null; readonly nextCursor?: string };

/** The newest sessions. */
export async function recentThreads(hub: Hub): Promise<readonly Thread[]> {
  return (await hub.request<Page>("thread/list", { limit: PAGE_ROWS })).data ?? [];
}

/** Some hubs send no cursor, and a full page is then the only sign of more. */
async function allThreads(hub: Hub): Promise<readonly Thread[]> {
  for (let limit = PAGE_ROWS * 10; ; limit *= 10) {
    let page = await hub.request<Page>("thread/list", { limit });
    const threads = [...(page.data ?? [])];
    if (!page.nextCursor && threads.length >= limit) continue;
    while (page.nextCursor) {
      page = await hub.request<Page>("thread/list", { limit, cursor: page.nextCursor });
      threads.push(...(page.data ?? []));
    }
    return threads;
  }
}

/** Reads the whole list once on each connection, and after that only its newest rows. */
export function followList(hub: Hub, deletions: Cell<string | undefined>, signal: AbortSignal): ThreadList {
  const threads = new Cell<{ rows: readonly ListedThread[] } | undefined>(undefined);
  const waiting = new Set<string>();
  let isWhole = false;
  let cancelRetry = () => {};

  function show(listed: readonly Thread[], isPartial: boolean): void {
    const held = threads.get()?.rows ?? [];
    const unseen = new Map(held.map((row) => [row.id, row]));
    const rows = new Map<string, ListedThread>();
    for (const thread of listed.filter(({ evener }) => evener.kind !== "subagent")) {
      const row = rowOf(thread, waiting.has(thread.id));
      rows.set(row.id, reuse(unseen.get(row.id), row));
      unseen.delete(row.id);
    }
    const oldest = (listed.at(-1)?.updatedAt ?? 0) * 1000;
    const next = [...rows.values(), ...[...unseen.values()].filter((row) => isPartial && row.updatedAt <= oldest)];
    const isSame = threads.get() && next.length === held.length && next.every((row, index) => row === held[index]);
    if (!isSame) threads.set({ rows: next });
  }

  const refresh = refresher(hub.runtime, REST_MS, signal, async () => {
    cancelRetry();
    try {
      const recent = await recentThreads(hub);
      const isPartial = recent.length >= PAGE_ROWS;
      show(recent, isPartial);
      if (isPartial && !isWhole) show(await allThreads(hub), false);
      isWhole = true;
    } catch {
      if (hub.dialect && !signal.aborted) cancelRetry = hub.runtime.after(RETRY_MS, refresh);
    }
  });

  const stop = deletions.subscribe(() => {
    const rows = threads.get()?.rows.filter(({ id }) => id !== deletions.get());
    if (rows) threads.set({ rows });
  });
  signal.addEventListener("abort", stop, { once: true });
  signal.addEventListener("abort", () => cancelRetry(), { once: true });
  hub.use(signal);
  hub.listen(
    {
      connected() {
        isWhole = false;
        waiting.clear();
        refresh();
      },
      notified({ method, params }) {
        if (method === "evener/attention/changed") {
          for (const { threadId, askPending, approvalPending } of params.changed ?? []) {
            if (askPending || approvalPending) waiting.add(threadId);
            else waiting.delete(threadId);
          }
          refresh();
        } else if (method === hub.dialect?.listChanged || method === "evener/thread/name/changed") refresh();
      },
    },
    signal,
  );
  return { link: hub.link, reconnect: hub.reconnect, threads };
}
