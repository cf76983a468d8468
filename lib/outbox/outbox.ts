import { Draft } from "./draft.ts";
import {
  entriesOf,
  entryOf,
  type OutboxEntry,
  type OutboxInsert,
  type OutboxPatch,
  type StampedEntry,
} from "./entry.ts";
import { isolated, Listeners } from "./listeners.ts";
import type { SessionRecord, SessionStorage } from "./record.ts";

type Clock = { now(): number; uuid(): string };

type Change = {
  apply(draft: Draft): void;
  readonly rider: unknown;
  resolve(): void;
  reject(error: unknown): void;
};

export type Enqueue = OutboxInsert & {
  /** If an entry already has this id, nothing is added. */
  readonly id?: string;
  /** Handed to the storage's `save`, which applies it in the same transaction. */
  readonly rider?: unknown;
};

/**
 * The unsettled commands of one session. It needs no connection: a sender borrows it with `drive`.
 *
 * What it shows is on disk, and every verb resolves once its write is. Verbs that come while a write is under way
 * share the next one. A verb that fails has changed nothing, and takes no other with it.
 */
export class Outbox {
  readonly storage: SessionStorage;
  readonly #clock: Clock;
  readonly #listeners = new Listeners();
  #record: SessionRecord;
  #entries: readonly OutboxEntry[] | undefined;
  #preview: SessionRecord | undefined;
  readonly #queue: Change[] = [];
  /** The queue, and the changes of the write under way. */
  readonly #unsaved = new Set<Change>();
  #loaded = false;
  #writing = false;
  #sender: ((draft: Draft) => void) | undefined;

  /** It shows nothing until its first write or `flush`, which loads the record. `open` waits for that. */
  constructor(storage: SessionStorage, clock: Clock) {
    this.storage = storage;
    this.#clock = clock;
    this.#record = { clientId: clock.uuid(), lanes: {} };
  }

  static async open(storage: SessionStorage, clock: Clock): Promise<Outbox> {
    const outbox = new Outbox(storage, clock);
    await outbox.flush();
    return outbox;
  }

  /** The record as it will be if every change under way lands. It is for display: none of that is durable yet. */
  get preview(): SessionRecord {
    if (this.#preview) return this.#preview;
    const draft = this.draft();
    for (const { apply } of this.#unsaved) {
      try {
        apply(draft);
      } catch {
        // The write will report it.
      }
    }
    this.#preview = draft.finish();
    return this.#preview;
  }

  get record(): SessionRecord {
    return this.#record;
  }

  get clientId(): string {
    return this.#record.clientId;
  }

  /** Lane by lane: the stamped entries by number, then those that wait. Unchanged entries keep their identity. */
  get entries(): readonly OutboxEntry[] {
    this.#entries ??= entriesOf(this.#record, this.#durable);
    return this.#entries;
  }

  /** What the sender has to send, or has sent and not settled. */
  stamps(protocol: string): StampedEntry[] {
    return this.draft()
      .lane(protocol)
      .commands.map((stamp) => entryOf(protocol, stamp, this.#durable));
  }

  /** `listener` runs after each write that changed something, before the write's verbs resolve. */
  readonly subscribe = this.#listeners.add;

  async enqueue({ id = this.#clock.uuid(), rider, ...entry }: Enqueue): Promise<string> {
    const ts = this.#clock.now();
    await this.transact((draft) => {
      if (!draft.find(id)) draft.add({ ...entry, id, ts });
    }, rider);
    return id;
  }

  /** This and the next three reject with an `OutboxError` if the entry is gone or in flight. */
  update(id: string, fn: (entry: OutboxEntry) => OutboxPatch): Promise<void> {
    return this.transact((draft) => draft.update(id, fn));
  }

  hold(id: string): Promise<void> {
    return this.update(id, () => ({ held: true }));
  }

  release(id: string): Promise<void> {
    return this.update(id, () => ({ held: false }));
  }

  remove(id: string): Promise<void> {
    return this.transact((draft) => draft.remove(id));
  }

  /**
   * Lends the outbox to a sender until `signal`, in place of any other. `step` runs at the end of every write, so
   * what it stamps (see `stampReady`) is stored with the change that allowed it. The write may yet fail: send
   * nothing from `step`, but `subscribe` and send what `stamps` lists.
   */
  drive(step: (draft: Draft) => void, signal: AbortSignal): void {
    if (signal.aborted) return;
    this.#sender = step;
    const end = () => {
      if (this.#sender === step) this.#sender = undefined;
    };
    signal.addEventListener("abort", end, { once: true });
  }

  /** Takes in other sharers' writes and runs the sender's step. It stores nothing if nothing changes. */
  flush(): Promise<void> {
    return this.transact(() => {});
  }

  /** The host has it, or it no longer means anything. */
  settle(id: string): Promise<void> {
    return this.transact((draft) => draft.settle(id));
  }

  /** Settles a stamp and holds its entry, at its old place, in one write. */
  settleHeld(id: string, localMeta: unknown): Promise<void> {
    return this.transact((draft) => draft.unstamp(id, { held: true, localMeta }));
  }

  /** Frees an entry for a new stamp. Only for one that has certainly not run. */
  unstamp(id: string): Promise<void> {
    return this.transact((draft) => draft.unstamp(id));
  }

  /** Several changes that land together or not at all. `apply` may run more than once. */
  transact(apply: (draft: Draft) => void, rider?: unknown): Promise<void> {
    return new Promise((resolve, reject) => {
      const change = { apply, rider, resolve, reject };
      this.#queue.push(change);
      this.#unsaved.add(change);
      this.#preview = undefined;
      if (this.#writing) return;
      this.#writing = true;
      queueMicrotask(() => void this.#drain());
    });
  }

  /** A draft to read or try changes on. Only `transact` stores one. */
  draft(record = this.#record): Draft {
    return new Draft(record, { durable: this.#durable, owner: this.storage.owner?.id });
  }

  get #durable(): boolean {
    return this.storage.durable !== false;
  }

  async #drain(): Promise<void> {
    while (this.#queue.length > 0) await this.#attempt(this.#queue.splice(0));
    this.#writing = false;
  }

  async #attempt(batch: readonly Change[]): Promise<void> {
    const before = this.#record;
    let failure: { error: unknown } | undefined;
    try {
      if (!this.#loaded) await this.storage.ready;
      await (this.storage.lock ? this.storage.lock(() => this.#write(batch)) : this.#write(batch));
    } catch (error) {
      failure = { error };
    }
    const isOver = !failure || batch.length === 1;
    if (isOver) for (const change of batch) this.#unsaved.delete(change);
    this.#preview = undefined;
    if (this.#record !== before) this.#listeners.notify();
    for (const change of batch) {
      if (!failure) change.resolve();
      else if (isOver) change.reject(failure.error);
      else await this.#attempt([change]);
    }
  }

  async #write(batch: readonly Change[]): Promise<void> {
    const { storage } = this;
    let stored: SessionRecord | null = this.#record;
    // Sharers must agree on the client id, so a new record of theirs is stored even while it is empty.
    if (storage.lock) stored = storage.read ? await storage.read() : storage.load();
    else if (!this.#loaded) stored = storage.load() ?? stored;
    this.#loaded = true;
    this.#show(stored ?? this.#record);

    const draft = this.draft();
    for (const change of batch) change.apply(draft);
    let next = draft.finish();
    isolated(() => {
      this.#sender?.(draft);
      next = draft.finish();
    });

    const riders = batch.map(({ rider }) => rider).filter((rider) => rider !== undefined);
    if (next === stored && riders.length === 0) return;
    storage.save(next, riders);
    await storage.flush?.();
    for (const change of batch) this.#unsaved.delete(change);
    this.#show(next);
  }

  #show(record: SessionRecord): void {
    if (record === this.#record) return;
    this.#record = record;
    this.#entries = this.#preview = undefined;
  }
}
