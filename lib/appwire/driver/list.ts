import { listen } from "../../io/signals.ts";
import type { ThreadList } from "../../model/backend.ts";
import type { LinkState } from "../../model/connection.ts";
import type { ListedThread } from "../../model/thread.ts";
import { Cell, type Watchable } from "../../model/watchable.ts";
import { reuse } from "../thread/reuse.ts";
import { rowOf } from "../thread/summary.ts";
import type { Notification, Thread } from "../wire.ts";
import type { Hub } from "./hub.ts";
import { refresher } from "./refresher.ts";

const PAGE_ROWS = 100;
const REST_MS = 500;
const RETRY_MS = 5000;
/** A hub does not say which row changed, and a rename or a deletion brings none to the top. */
const OLDER_ROWS_LAG_MS = 5 * 60_000;
/** A hub's list can take a minute to learn a new name. */
const NAME_LAG_MS = 90_000;

type Page = { readonly data: readonly Thread[] | null; readonly nextCursor?: string };

/** What was just done to a thread from here. */
export type ListEdit = { readonly ref: string } & ({ readonly title: string } | { readonly isDeleted: true });

const isSession = ({ evener }: Thread) => evener.kind !== "subagent";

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

/** Reads the whole list on each connection. A change has the newest rows read at once, and the rest in a while. */
export class HubList implements ThreadList {
  readonly threads = new Cell<{ rows: readonly ListedThread[] } | undefined>(undefined);
  readonly link: Watchable<LinkState>;
  readonly reconnect: () => void;
  readonly #hub: Hub;
  readonly #signal: AbortSignal;
  readonly #refresh: () => void;
  /** By thread id: whether it was last said to need the user. That is also said of any finished reply. */
  readonly #attention = new Map<string, boolean>();
  readonly #names = new Map<string, { readonly title: string; readonly until: number }>();
  #isWhole = false;
  #cancelRetry = () => {};
  #cancelWholeRead: (() => void) | undefined;

  constructor(hub: Hub, edits: Watchable<ListEdit | undefined>, signal: AbortSignal) {
    this.#hub = hub;
    this.#signal = signal;
    this.link = hub.link;
    this.reconnect = hub.reconnect;
    this.#refresh = refresher(hub.runtime, REST_MS, signal, () => this.#read());
    listen([edits], signal, () => this.#edit(edits.get() as ListEdit));
    const end = () => {
      this.#cancelRetry();
      this.#cancelWholeRead?.();
    };
    signal.addEventListener("abort", end, { once: true });
    const connected = () => {
      this.#isWhole = false;
      this.#attention.clear();
      this.#refresh();
    };
    hub.use(signal);
    hub.listen({ connected, notified: (notification) => this.#fold(notification) }, signal);
  }

  #fold({ method, params }: Notification): void {
    if (method === "evener/thread/name/changed" && params.ref) this.#edit({ ref: params.ref, title: params.name });
    else if (method === this.#hub.dialect?.listChanged) this.#refresh();
    else if (method === "evener/attention/changed") {
      for (const { threadId, level } of params.changed ?? []) this.#attention.set(threadId, level === "needs_you");
      this.#refresh();
    }
  }

  #edit(edit: ListEdit): void {
    if ("title" in edit) this.#names.set(edit.ref, { title: edit.title, until: this.#hub.runtime.now() + NAME_LAG_MS });
    const rows = this.threads.get()?.rows.flatMap((row) => {
      if (row.id !== edit.ref) return row;
      return "title" in edit ? { ...row, title: edit.title } : [];
    });
    if (rows) this.threads.set({ rows });
  }

  async #read(): Promise<void> {
    const hub = this.#hub;
    this.#cancelRetry();
    try {
      const recent = await recentThreads(hub);
      const isPartial = recent.length >= PAGE_ROWS;
      // A page that does not reach back to what is held leaves a gap.
      if (isPartial && !this.#holds(recent.findLast(isSession))) this.#isWhole = false;
      await this.#show(recent, isPartial);
      if (isPartial && this.#isWhole) this.#readWholeLater();
      else if (isPartial) await this.#show(await allThreads(hub), false);
      this.#isWhole = true;
    } catch {
      if (hub.dialect && !this.#signal.aborted) this.#cancelRetry = hub.runtime.after(RETRY_MS, this.#refresh);
    }
  }

  #readWholeLater(): void {
    if (this.#signal.aborted) return;
    this.#cancelWholeRead ??= this.#hub.runtime.after(OLDER_ROWS_LAG_MS, () => {
      this.#cancelWholeRead = undefined;
      this.#isWhole = false;
      this.#refresh();
    });
  }

  #holds(thread: Thread | undefined): boolean {
    const row = this.threads.get()?.rows.find(({ id }) => id === thread?.evener.ref);
    return thread !== undefined && row?.updatedAt === thread.updatedAt * 1000;
  }

  /** A row may not say that its turn is blocked on an approval, so a read settles it where there is a doubt. */
  async #isBlocked({ id, status, evener: { ref } }: Thread): Promise<boolean> {
    if (status.type !== "active" || this.#attention.get(id) === false) return false;
    const read = await this.#hub.readFields(ref);
    const isBlocked = Boolean(read?.evener.pendingEscalations?.length);
    if (read && !this.#attention.has(id)) this.#attention.set(id, isBlocked);
    return isBlocked;
  }

  async #show(listed: readonly Thread[], isPartial: boolean): Promise<void> {
    const sessions = listed.filter(isSession);
    const blocked = await Promise.all(sessions.map((thread) => this.#isBlocked(thread)));
    const held = this.threads.get()?.rows ?? [];
    const unseen = new Map(held.map((row) => [row.id, row]));
    const rows = new Map<string, ListedThread>();
    for (const [index, thread] of sessions.entries()) {
      const { ref } = thread.evener;
      const named = this.#names.get(ref);
      const name = named && named.until > this.#hub.runtime.now() ? named.title : thread.name;
      rows.set(ref, reuse(unseen.get(ref), rowOf({ ...thread, name }, blocked[index] === true)));
      unseen.delete(ref);
    }
    const oldest = (listed.at(-1)?.updatedAt ?? 0) * 1000;
    const next = [...rows.values(), ...[...unseen.values()].filter((row) => isPartial && row.updatedAt <= oldest)];
    const isSame = this.threads.get() && next.length === held.length && next.every((row, index) => row === held[index]);
    if (!isSame && !this.#signal.aborted) this.threads.set({ rows: next });
  }
}
