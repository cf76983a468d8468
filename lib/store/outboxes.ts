import type { ThreadKey } from "../model/thread.ts";
import type { Draft } from "../outbox/draft.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { SessionStorage } from "../outbox/record.ts";
import { type Acceptance, AlreadyAccepted } from "./acceptance.ts";
import { startingWith } from "./ranges.ts";
import { type SessionContext, ThreadSession } from "./session.ts";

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

  /** The threads that have entries. It reads one key of each. */
  unsettled(): Promise<ThreadKey[]> {
    return this.#context.database.read(["entries"], async (tx) => {
      const threads: ThreadKey[] = [];
      const firstAfter = (key: IDBValidKey) => tx.objectStore("entries").getKey(IDBKeyRange.lowerBound(key));
      for (let key = await firstAfter([]); key; key = await firstAfter(startingWith(key[0]).upper))
        threads.push(key[0]);
      return threads;
    });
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
