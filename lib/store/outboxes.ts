import type { ThreadKey } from "../model/thread.ts";
import type { Draft } from "../outbox/draft.ts";
import { entriesOf, type OutboxEntry } from "../outbox/entry.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { SessionStorage } from "../outbox/record.ts";
import { type Acceptance, AlreadyAccepted } from "./acceptance.ts";
import { getAll } from "./database.ts";
import type { EntryRow } from "./schema.ts";
import { type SessionContext, ThreadSession } from "./session.ts";
import { recordOf } from "./session-rows.ts";

export class Outboxes {
  readonly #context: SessionContext;
  readonly #onText: () => void;

  constructor(context: SessionContext, onText: () => void) {
    this.#context = context;
    this.#onText = onText;
  }

  /** What to give `Outbox.open`. */
  storage(key: ThreadKey): SessionStorage {
    return new ThreadSession(key, this.#context);
  }

  /** The threads that have entries, each with its entries in order. */
  async all(): Promise<Map<ThreadKey, OutboxEntry[]>> {
    const byThread = new Map<ThreadKey, EntryRow[]>();
    for (const row of await this.#context.database.read(["entries"], (tx) => getAll(tx, "entries"))) {
      const rows = byThread.get(row.thread) ?? [];
      rows.push(row);
      byThread.set(row.thread, rows);
    }
    return new Map([...byThread].map(([key, rows]) => [key, entriesOf(recordOf({ clientId: "", lanes: {} }, rows))]));
  }

  async wasAccepted(key: ThreadKey, offerId: string): Promise<boolean> {
    const found = await this.#context.database.read(["accepted"], (tx) =>
      tx.objectStore("accepted").getKey([key, offerId]),
    );
    return found !== undefined;
  }

  /**
   * Stores what `add` adds to an outbox that runs on `storage`, and the acceptance, in one transaction.
   * If the offer was accepted before, it stores nothing and returns false.
   */
  async accept(outbox: Outbox, acceptance: Acceptance, add: (draft: Draft) => void): Promise<boolean> {
    try {
      await outbox.transact(add, acceptance);
    } catch (error) {
      if (error instanceof AlreadyAccepted) return false;
      throw error;
    }
    if (acceptance.thread) this.#onText();
    return true;
  }
}
