import { entriesOf, type OutboxEntry } from "../entry.ts";
import { isolated } from "../listeners.ts";
import type { Shelf } from "./shelf.ts";

export type StoredOutbox = { readonly key: string; readonly entries: readonly OutboxEntry[] };

/** The sessions on a shelf that have entries, mounted or not, by key. */
export async function readShelf(shelf: Shelf): Promise<StoredOutbox[]> {
  const read = async (key: string): Promise<StoredOutbox> => {
    const text = await shelf.get(key);
    const session = text === null ? "corrupt" : await shelf.decode(key, text);
    return { key, entries: session === "corrupt" ? [] : entriesOf(session.record) };
  };
  const outboxes = await Promise.all((await shelf.keys()).sort().map(read));
  return outboxes.filter(({ entries }) => entries.length > 0);
}

/** Reads now and after every write, one read at a time, so that an older result never follows a newer one. */
export function watchShelf(
  shelf: Shelf,
  listener: (outboxes: StoredOutbox[]) => void,
  onError: (error: unknown) => void,
): () => void {
  let state: "idle" | "reading" | "outdated" | "ended" = "idle";
  const finish = (deliver: () => void) => {
    if (state === "ended") return;
    const isOutdated = state === "outdated";
    state = "idle";
    isolated(deliver);
    if (isOutdated) refresh();
  };
  const refresh = () => {
    if (state === "reading") state = "outdated";
    if (state !== "idle") return;
    state = "reading";
    readShelf(shelf).then(
      (outboxes) => finish(() => listener(outboxes)),
      (error) => finish(() => onError(error)),
    );
  };
  const unsubscribe = shelf.subscribe(refresh);
  refresh();
  return () => {
    state = "ended";
    unsubscribe();
  };
}
