import type { OutboxEntry } from "../../outbox/entry.ts";
import type { Backend, Codec } from "../../outbox/stores/backend.ts";
import { readShelf, type StoredOutbox, watchShelf } from "../../outbox/stores/read-outboxes.ts";
import { Shelf } from "../../outbox/stores/shelf.ts";
import { paramsOf } from "../client/updates.ts";

export declare namespace ReadOutboxes {
  type Options = { readonly namespace: string; readonly principal: string; readonly codec?: Codec };
  type Outbox = StoredOutbox;
}

function shelfOf(backend: Backend, options: ReadOutboxes.Options): Shelf {
  const shelf = new Shelf({ ...options, backend });
  shelf.requireListing("reading outboxes");
  return shelf;
}

function revived(outboxes: readonly StoredOutbox[]): StoredOutbox[] {
  const revive = ({ command, stamp: _stamp, ...entry }: OutboxEntry): OutboxEntry => ({
    ...entry,
    command: { method: command.method, params: paramsOf(command) },
  });
  return outboxes.map(({ key, entries }) => ({ key, entries: entries.map(revive) }));
}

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
