import { isCreation, messageIn, metaOf } from "../../model/intent.ts";
import { ProblemError } from "../../model/problem.ts";
import { parseThreadKey, type ThreadKey } from "../../model/thread.ts";
import { Outbox } from "../../outbox/outbox.ts";
import { Thread, type ThreadHome } from "./thread.ts";

type Slot = { readonly loading: Promise<Thread>; thread?: Thread; holders: number };

/** The threads in memory. There is one object for a key at a time, since it owns the thread's outbox. */
export class Threads {
  readonly #home: ThreadHome;
  readonly #slots = new Map<ThreadKey, Slot>();

  constructor(home: ThreadHome) {
    this.#home = home;
  }

  async loadUnsettled(): Promise<void> {
    const keys = await this.#home.env.store.outboxes.unsettled();
    await Promise.all(keys.map((key) => this.#slot(key).loading));
  }

  get all(): Thread[] {
    return [...this.#slots.values()].flatMap(({ thread }) => thread ?? []);
  }

  get anyInUse(): boolean {
    return [...this.#slots.values()].some(({ holders }) => holders > 0);
  }

  on(connectionId: string): Thread[] {
    return this.all.filter((thread) => thread.connectionId === connectionId);
  }

  find(key: ThreadKey): Thread | undefined {
    return this.#slots.get(key)?.thread;
  }

  /** Keeps the thread in memory until `signal`. */
  hold(key: ThreadKey, signal: AbortSignal): Promise<Thread> {
    const slot = this.#slot(key);
    if (!signal.aborted) slot.holders++;
    signal.addEventListener("abort", () => {
      slot.holders--;
      this.#home.env.changed();
    });
    return slot.loading;
  }

  /** Keeps the thread in memory for as long as `work` takes. */
  async use<T>(key: ThreadKey, work: (thread: Thread) => T | Promise<T>): Promise<T> {
    const using = new AbortController();
    try {
      return await work(await this.hold(key, using.signal));
    } finally {
      using.abort();
    }
  }

  /** Brings in the threads whose rows call for a link, and lets go of those that nothing needs. */
  sweep(): void {
    const { rows, connections, env } = this.#home;
    for (const { key, due, activity } of rows.active.values()) {
      const wanted = (due || activity === "running") && connections.find(parseThreadKey(key).connectionId);
      if (wanted && !this.#slots.has(key)) this.#slot(key).loading.then(env.changed, env.report);
    }
    for (const [key, { thread, holders }] of this.#slots) {
      if (!thread || holders > 0 || thread.busy || thread.tether.tied.get()) continue;
      if (thread.outbox.entries.length === 0) this.#slots.delete(key);
    }
  }

  /** For a thread whose records have been removed. */
  forget(thread: Thread): void {
    thread.tether.close();
    this.#slots.delete(thread.key);
    this.#home.env.changed();
  }

  #slot(key: ThreadKey): Slot {
    const known = this.#slots.get(key);
    if (known) return known;
    const slot: Slot = {
      holders: 0,
      loading: this.#load(key).then((thread) => Object.assign(slot, { thread }).thread),
    };
    this.#slots.set(key, slot);
    slot.loading.catch(() => this.#slots.delete(key));
    return slot;
  }

  async #load(key: ThreadKey): Promise<Thread> {
    const { env, rows } = this.#home;
    const { store, runtime } = env;
    const [outbox, draft, state] = await Promise.all([
      Outbox.open(store.outboxes.storage(key), runtime),
      store.drafts.get(key),
      store.threads.state(key),
      rows.load(key),
    ]);
    outbox.subscribe(() => {
      env.changed();
      this.#dropRefusedCommands(outbox);
    });
    this.#dropRefusedCommands(outbox);
    return new Thread(this.#home, key, { outbox, draft, state });
  }

  /** A held command that carries no message has no row in any outbox, so the user is told and it goes. */
  #dropRefusedCommands(outbox: Outbox): void {
    const { report } = this.#home.env;
    for (const entry of outbox.entries) {
      if (entry.state !== "held" || isCreation(entry) || messageIn(entry)) continue;
      const { code, detail } = metaOf(entry).problem ?? { code: "refused" };
      outbox.settle(entry.id).then(() => report(new ProblemError(code, detail)), report);
    }
  }
}
