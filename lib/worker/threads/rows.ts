import { gistOf } from "../../model/fence.ts";
import { memoized } from "../../model/memoized.ts";
import { type Part, textOf } from "../../model/message.ts";
import type { ThreadKey } from "../../model/thread.ts";
import type { ThreadRow } from "../../model/view.ts";
import { diff } from "../../statewire/wire/diff.ts";
import type { StoredThreadRow as Row } from "../../store/schema.ts";
import { isActive, isListed, titleOf } from "../../store/thread-row.ts";
import type { Environment } from "../environment.ts";

const TITLE_CHARS = 80;

/** Stands in for the title of a thread that begins with this message. */
export function titleFor(message: { readonly parts: readonly Part[] }): string | undefined {
  const words = gistOf(textOf(message))
    .replace(/^`{3,}.*/, "")
    .trim()
    .slice(0, TITLE_CHARS);
  return words.replace(/\s+/g, " ").toWellFormed() || message.parts.find((part) => part.type === "file")?.filename;
}

export const rowView = memoized((row: Row): ThreadRow => {
  const { key, archived, updatedAt, activity, project } = row;
  return { id: key, title: titleOf(row), archived, updatedAt, activity, project };
});

/** The threads' rows, in memory and written through. A boot reads only the active ones; the rest come as asked for. */
export class Rows {
  /** The rows with an activity, needs, or news to fetch. */
  readonly active = new Map<ThreadKey, Row>();
  readonly #env: Environment;
  readonly #rows = new Map<ThreadKey, Row>();
  readonly #loads = new Map<string, Promise<void>>();
  /** For each row that is ahead of the disk: what the disk has, and the last write that was begun. */
  readonly #unsaved = new Map<ThreadKey, { stored: Row | undefined; readonly written: Promise<void> }>();
  #newestFirst: Row[] | undefined;

  constructor(env: Environment) {
    this.#env = env;
  }

  async loadActive(): Promise<void> {
    this.#learn(await this.#env.store.threads.active());
  }

  async load(key: ThreadKey): Promise<Row | undefined> {
    const stored = this.get(key) ?? (await this.#env.store.threads.get(key));
    if (stored) this.#learn([stored]);
    return this.get(key);
  }

  loadConnection(id: string): Promise<void> {
    const loading = this.#loads.get(id) ?? this.#env.store.threads.ofConnection(id).then((rows) => this.#learn(rows));
    this.#loads.set(id, loading);
    loading.catch(() => this.#loads.delete(id));
    return loading;
  }

  get(key: ThreadKey): Row | undefined {
    return this.#rows.get(key);
  }

  /** Of those that are loaded. */
  on(connectionId: string): Row[] {
    return [...this.#rows.values()].filter(({ key }) => key.startsWith(`${connectionId}/`));
  }

  get newestFirst(): readonly Row[] {
    this.#newestFirst ??= [...this.#rows.values()].filter(isListed).sort((a, b) => b.updatedAt - a.updatedAt);
    return this.#newestFirst;
  }

  /** Takes effect at once, and is undone if it cannot be stored. Resolves only once all of them are stored. */
  async put(rows: readonly Row[]): Promise<void> {
    const changed = rows.filter((row) => diff(this.get(row.key), row).length > 0);
    if (changed.length > 0) this.#write(changed);
    // A row that is unchanged may still be on its way, in an earlier write that fails.
    await Promise.all(rows.map(({ key }) => this.#unsaved.get(key)?.written));
  }

  #write(rows: readonly Row[]): void {
    const end = (isStored: boolean) => {
      for (const row of rows) {
        const unsaved = this.#unsaved.get(row.key);
        if (!unsaved) continue;
        if (isStored) unsaved.stored = row;
        if (unsaved.written !== written) continue;
        this.#unsaved.delete(row.key);
        if (!isStored && this.get(row.key) === row) this.remember(row.key, unsaved.stored);
      }
    };
    const written = this.#env.store.threads.put(...rows);
    written.then(
      () => end(true),
      () => end(false),
    );
    for (const row of rows) {
      const { stored } = this.#unsaved.get(row.key) ?? { stored: this.get(row.key) };
      this.#unsaved.set(row.key, { stored, written });
      this.remember(row.key, row);
    }
  }

  async patch(key: ThreadKey, patch: Partial<Row>): Promise<void> {
    const row = this.get(key);
    if (row) await this.put([{ ...row, ...patch }]);
  }

  /** With all that these threads hold. */
  async remove(keys: readonly ThreadKey[]): Promise<void> {
    if (keys.length > 0) await this.#env.store.removeThreads(...keys);
    for (const key of keys) this.remember(key, undefined);
  }

  forgetConnection(id: string): void {
    for (const { key } of this.on(id)) this.remember(key, undefined);
    this.#loads.delete(id);
  }

  /** For a row that another write stores or removes. */
  remember(key: ThreadKey, row: Row | undefined): void {
    if (row) this.#rows.set(key, row);
    else this.#rows.delete(key);
    if (isListed(row) && isActive(row)) this.active.set(key, row);
    else this.active.delete(key);
    this.#newestFirst = undefined;
    this.#env.changed();
  }

  /** What is in memory is never older than what was read. */
  #learn(rows: readonly Row[]): void {
    for (const row of rows) if (!this.#rows.has(row.key)) this.remember(row.key, row);
  }
}
