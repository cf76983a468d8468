import type { EvictEvent } from "../record.ts";
import { compact, compactable, droppedWith, isEmpty, type UpdateOf, unsettled } from "./contents.ts";
import type { StoredSession } from "./format.ts";
import { bytesOf, type Shelf } from "./shelf.ts";

export type Retention = { readonly maxAgeMs?: number; readonly maxEntries?: number };

type Item = { readonly key: string; text: string; session?: StoredSession };
type Sound = Item & { session: StoredSession };

type Context = {
  readonly shelf: Shelf;
  /** The sweeping session's own key, which is never touched. */
  readonly key: string;
  readonly retention: Retention;
  readonly updateOf: UpdateOf;
  now(): number;
  onEvict(event: EvictEvent): void;
  onError(error: unknown): void;
};

/** Evicts from a shelf the records that nothing is using. One that it cannot read stays, for recovery. */
export class Sweeper {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Evicts what is corrupt, expired, or empty and past the count. */
  async sweep(): Promise<void> {
    for await (const _freed of this.#routine(await this.#items()));
  }

  /** Frees one record's room at a time, the least missed first, and yields the bytes that each step freed. */
  async *underPressure(): AsyncGenerator<number> {
    const items = await this.#items();
    yield* this.#routine(items);
    const oldestFirst = (test: (session: StoredSession) => boolean) =>
      items.filter((item): item is Sound => item.session !== undefined && test(item.session)).reverse();
    for (const item of oldestFirst(({ record }) => isEmpty(record))) yield* this.#evict(item, "quota");
    for (const item of oldestFirst(({ record }) => compactable(record).length > 0)) yield* this.#compact(item);
    for (const item of oldestFirst(({ record }) => unsettled(record).length === 0)) yield* this.#evict(item, "quota");
    for (const item of oldestFirst(() => true)) yield* this.#evict(item, "quota");
  }

  async *#routine(items: readonly Item[]): AsyncGenerator<number> {
    const { maxAgeMs = Number.POSITIVE_INFINITY, maxEntries = Number.POSITIVE_INFINITY } = this.#context.retention;
    // The sweeping session counts as the newest.
    let count = 1;
    for (const item of items) {
      const { session } = item;
      if (!session) yield* this.#evict(item, "corrupt");
      else if (this.#context.now() - session.savedAt > maxAgeMs) yield* this.#evict(item, "expired");
      else if (++count > maxEntries && isEmpty(session.record)) yield* this.#evict(item, "overflow");
    }
  }

  /** The other records, newest first. A corrupt one has no session. */
  async #items(): Promise<Item[]> {
    const { shelf, key: own, onError } = this.#context;
    const read = async (key: string): Promise<Item[]> => {
      try {
        const text = key === own ? null : await shelf.get(key);
        if (text === null) return [];
        const session = await shelf.decode(key, text);
        return [session === "corrupt" ? { key, text } : { key, text, session }];
      } catch (error) {
        onError(error);
        return [];
      }
    };
    const items = (await Promise.all((await shelf.keys()).map(read))).flat();
    return items.sort((a, b) => (b.session?.savedAt ?? 0) - (a.session?.savedAt ?? 0));
  }

  async *#evict(item: Item, reason: EvictEvent["reason"]): AsyncGenerator<number> {
    const { key, text, session } = item;
    if (!(await this.#replace(item, null))) return;
    item.session = undefined;
    this.#context.onEvict({ key, reason, dropped: session ? droppedWith(session.record, this.#context.updateOf) : [] });
    yield bytesOf(text);
  }

  async *#compact(item: Sound): AsyncGenerator<number> {
    const { savedAt, record } = item.session;
    const session = { savedAt, record: compact(record, compactable(record)) };
    const text = await this.#context.shelf.encode(session);
    const freed = bytesOf(item.text) - bytesOf(text);
    if (freed <= 0 || !(await this.#replace(item, text))) return;
    Object.assign(item, { text, session });
    yield freed;
  }

  /** Only if nothing uses the record, and nothing has written it since it was read. */
  async #replace({ key, text }: Item, next: string | null): Promise<boolean> {
    const { shelf } = this.#context;
    let replaced = false;
    await shelf.whenUnused(key, async () => {
      if ((await shelf.get(key)) !== text) return;
      await shelf.set(key, next);
      replaced = true;
    });
    return replaced;
  }
}
