import type { Runtime } from "../io/runtime.ts";
import { Serial } from "../io/serial.ts";
import { gistOf } from "../model/fence.ts";
import { type Message, textOf } from "../model/message.ts";
import type { RunState } from "../model/run.ts";
import { activityOf, type ListedThread } from "../model/thread.ts";
import { Cell } from "../model/watchable.ts";
import type { AgentStore, ThreadChange, Watermark } from "./store.ts";

const TITLE_CHARS = 80;

type Edit = (row: ListedThread | undefined) => ListedThread | undefined;

/** The thread list. A thread's commits go through it, so that its row changes in the same one. */
export class Listing {
  /** Newest first. */
  readonly rows: Cell<readonly ListedThread[]>;
  readonly #store: AgentStore;
  readonly #runtime: Runtime;
  readonly #writes = new Serial();

  /** `apart` says that the threads run elsewhere, and may have gone on while the list was closed. */
  static async open(store: AgentStore, runtime: Runtime, apart = false): Promise<Listing> {
    // Nothing runs here yet, so a row that says otherwise was cut off. Its thread records that when next loaded.
    const checked = (row: ListedThread): ListedThread =>
      row.activity === "running" && !apart ? { ...row, activity: "error" } : row;
    const rows = (await store.list()).map(checked).sort((a, b) => b.updatedAt - a.updatedAt);
    return new Listing(store, runtime, rows);
  }

  private constructor(store: AgentStore, runtime: Runtime, rows: readonly ListedThread[]) {
    this.#store = store;
    this.#runtime = runtime;
    this.rows = new Cell(rows);
  }

  row(id: string): ListedThread | undefined {
    return this.rows.get().find((row) => row.id === id);
  }

  fresh(id: string): ListedThread {
    return { id, archived: false, updatedAt: this.#runtime.now() };
  }

  /** Commits the change with the row that `edit` returns. `edit` sees the latest row, and may throw to refuse. */
  commit(change: ThreadChange, watermarks: readonly Watermark[], edit: Edit): Promise<void> {
    return this.#writes.run(async () => {
      const before = this.row(change.id);
      const listed = edit(before);
      const changed = listed !== undefined && listed !== before;
      await this.#store.commit({ thread: changed ? { ...change, listed } : change, watermarks });
      if (!changed) return;
      const rows = this.rows.get();
      const stays = before?.updatedAt === listed.updatedAt;
      this.rows.set(
        stays ? rows.with(rows.indexOf(before), listed) : [listed, ...rows.filter((row) => row !== before)],
      );
    });
  }

  remove(id: string, watermarks: readonly Watermark[]): Promise<void> {
    return this.#writes.run(async () => {
      await this.#store.commit({ remove: id, watermarks });
      this.rows.set(this.rows.get().filter((row) => row.id !== id));
    });
  }

  /** Stores the watermark of a command that changed nothing, unless a later one has passed it. */
  raise(watermark: Watermark): Promise<void> {
    return this.#writes.run(async () => {
      const stored = await this.#store.watermark(watermark.threadId, watermark.clientId);
      if (stored < watermark.seq) await this.#store.commit({ watermarks: [watermark] });
    });
  }

  /** The row of a thread whose run has changed status, which brings it to the top. A title that it has stays. */
  following({ id, title: offered, activity }: RunNews): Edit {
    return (row) => {
      const title = row?.title ?? offered;
      return {
        ...this.fresh(id),
        archived: row?.archived ?? false,
        ...(title && { title }),
        ...(activity && { activity }),
      };
    };
  }
}

/** What a thread tells its list. */
export type RunNews = Pick<ListedThread, "id" | "title" | "activity">;

export function newsOf(id: string, run: RunState | undefined, added: readonly Message[]): RunNews {
  return { id, title: titleOf(added), activity: run && activityOf(run.status) };
}

function titleOf(messages: readonly Message[]): string | undefined {
  const first = messages.find(({ role }) => role === "user");
  const words = first && (gistOf(textOf(first)).trim() || first.parts.find((part) => part.type === "file")?.filename);
  if (!words) return undefined;
  return [...words.slice(0, 8 * TITLE_CHARS).replace(/\s+/g, " ")]
    .slice(0, TITLE_CHARS)
    .join("")
    .trimEnd()
    .toWellFormed();
}
