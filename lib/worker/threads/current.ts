import { Serial } from "../../io/serial.ts";
import { parseThreadKey, type ThreadKey, threadKey } from "../../model/thread.ts";
import { isListed } from "../../store/thread-row.ts";
import type { ThreadHome } from "./thread.ts";
import type { Threads } from "./threads.ts";

const SETTING = "current";

/** Holds the draft while there is no connection, and so no thread. */
const NO_THREAD = threadKey("", "");

type Stored = {
  readonly key?: ThreadKey;
  /** The last new thread. It is in no list, so a draft left there moves on to the next new one. */
  readonly fresh: ThreadKey;
};

/** The thread that every panel shows, and that the context menu sends to. */
export class Current {
  readonly #home: ThreadHome;
  readonly #threads: Threads;
  readonly #inOrder = new Serial();
  /** For each address that is itself one thread, that thread. */
  readonly #singles = new Map<string, ThreadKey>();
  #stored: Stored = { fresh: NO_THREAD };

  constructor(home: ThreadHome, threads: Threads) {
    this.#home = home;
    this.#threads = threads;
  }

  async load(): Promise<void> {
    this.#stored = (await this.#home.env.store.settings.get<Stored>(SETTING)) ?? this.#stored;
    if (this.#stored.key) await this.#home.rows.load(this.#stored.key);
  }

  get key(): ThreadKey | undefined {
    return this.#stored.key;
  }

  /** Whose draft takes what is added from a page. */
  get draftKey(): ThreadKey {
    return this.key ?? NO_THREAD;
  }

  open(key: ThreadKey): Promise<void> {
    return this.#inOrder.run(async () => {
      await this.#home.rows.load(key);
      await this.#save({ ...this.#stored, key });
    });
  }

  begin(key: ThreadKey): Promise<void> {
    return this.#inOrder.run(() => this.#begin(key));
  }

  /** Begins a thread if the current one, or its connection, is gone. */
  ensure(preferredId?: string): Promise<void> {
    return this.#inOrder.run(async () => {
      const { connections, rows, env } = this.#home;
      const { key, fresh } = this.#stored;
      const own = key && connections.find(parseThreadKey(key).connectionId);
      if (own && (key === fresh ? !rows.get(key)?.deleted : isListed(rows.get(key)))) return;
      const server = own ?? connections.find(preferredId ?? "") ?? connections.all[0];
      if (server) await this.#begin(threadKey(server.connection.id, env.runtime.uuid()));
      else if (key) await this.#save({ fresh: NO_THREAD });
    });
  }

  /** An address that is one thread has no new ones. */
  setSingle(connectionId: string, single: ThreadKey | undefined): Promise<void> {
    return this.#inOrder.run(async () => {
      if (!single) return void this.#singles.delete(connectionId);
      this.#singles.set(connectionId, single);
      const { key } = this;
      if (key && parseThreadKey(key).connectionId === connectionId && !this.#home.rows.get(key)) await this.#begin(key);
    });
  }

  async #begin(asked: ThreadKey): Promise<void> {
    const { env, rows, connections } = this.#home;
    const single = this.#singles.get(connections.get(parseThreadKey(asked).connectionId).connection.id);
    const key = single ?? asked;
    if (single) await rows.patch(single, { deleted: false, archived: false });
    const from = this.#stored.fresh;
    if (from !== key && !isListed(await rows.load(from))) {
      const move = () => env.store.drafts.move(from, key);
      await this.#threads.use(key, (thread) => thread.changeDraft(move));
      await this.#threads.find(from)?.changeDraft(() => env.store.drafts.get(from));
    }
    await this.#save({ key, fresh: key });
  }

  async #save(stored: Stored): Promise<void> {
    await this.#home.env.store.settings.set(SETTING, stored);
    this.#stored = stored;
    this.#home.env.changed();
  }
}
