import type { Backend, Codec } from "../../outbox/stores/backend.ts";
import { readShelf, type StoredOutbox, watchShelf } from "../../outbox/stores/read-outboxes.ts";
import { Shelf } from "../../outbox/stores/shelf.ts";
import { publicEntry } from "../client/public/outbox-verbs.ts";
import type { OutboxEntry } from "../client/public/types.ts";

export declare namespace ReadOutboxes {
  type Options = { readonly namespace: string; readonly principal: string; readonly codec?: Codec };
  type Outbox = { readonly key: string; readonly entries: readonly OutboxEntry[] };
}

function shelfOf(backend: Backend, options: ReadOutboxes.Options): Shelf {
  const shelf = new Shelf({ ...options, backend });
  shelf.requireListing("reading outboxes");
  return shelf;
}

const revived = (outboxes: readonly StoredOutbox[]): ReadOutboxes.Outbox[] =>
  outboxes.map(({ key, entries }) => ({ key, entries: entries.map(publicEntry) }));

/** The unsettled commands of every session that a principal keeps under a namespace, mounted or not. */
export async function readOutboxes(
  backend: Backend,
  options: ReadOutboxes.Options,
): Promise<readonly ReadOutboxes.Outbox[]> {
  return revived(await readShelf(shelfOf(backend, options)));
}

/** Calls `listener` with what `readOutboxes` gives, now and after every save. Returns the way to unsubscribe. */
export function subscribeOutboxes(
  backend: Backend,
  options: ReadOutboxes.Options,
  listener: (outboxes: readonly ReadOutboxes.Outbox[]) => void,
  onError: (error: unknown) => void = console.error,
): () => void {
  return watchShelf(shelfOf(backend, options), (outboxes) => listener(revived(outboxes)), onError);
}
