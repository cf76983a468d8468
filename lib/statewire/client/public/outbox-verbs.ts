import type { Runtime } from "../../../io/runtime.ts";
import type { Draft } from "../../../outbox/draft.ts";
import { entriesOf, type OutboxEntry as StoredEntry } from "../../../outbox/entry.ts";
import type { Dispatcher } from "../dispatcher.ts";
import { acknowledge } from "../inbox.ts";
import { encodeCommand, paramsOf } from "../updates.ts";
import type { Outbox, OutboxEntry, OutboxInsert, OutboxPatch } from "./types.ts";

const shown = new WeakMap<StoredEntry, OutboxEntry>();

/** An entry as the application gave it, with its dates. */
export function publicEntry(stored: StoredEntry): OutboxEntry {
  const { stamp: _stamp, command, ...rest } = stored;
  const entry = shown.get(stored) ?? { ...rest, command: { method: command.method, params: paramsOf(command) } };
  shown.set(stored, entry);
  return entry;
}

/** The application's side of a session's outbox, whose verbs are checked at once and written soon after. */
export class OutboxVerbs implements Omit<Outbox, "entries"> {
  readonly #dispatcher: Dispatcher;
  readonly #runtime: Runtime;
  /** The write that `onFlush` is running inside. */
  #open: Draft | undefined;

  constructor(dispatcher: Dispatcher, runtime: Runtime) {
    this.#dispatcher = dispatcher;
    this.#runtime = runtime;
  }

  list(): OutboxEntry[] {
    const { outbox } = this.#dispatcher.ledger;
    return entriesOf(this.#open?.finish() ?? outbox.preview, outbox.storage.durable).map(publicEntry);
  }

  hold(id: string): void {
    this.update(id, () => ({ held: true }));
  }

  release(id: string): Promise<unknown> {
    const release = (draft: Draft) => {
      draft.update(id, () => ({ held: false }));
      draft.await(id);
    };
    release(this.#open ?? this.#trial());
    const outcome = this.#dispatcher.call(id, this.#open ? () => {} : release);
    // Most callers only want it released, and hear of a failure through the send's own promise.
    outcome.catch(() => {});
    return outcome;
  }

  remove(id: string): void {
    this.#trial().waiting(id);
    this.#change((draft) => {
      draft.waiting(id);
      this.#dispatcher.ledger.settle(draft, id);
    });
  }

  update(id: string, fn: (entry: OutboxEntry) => OutboxPatch): void {
    const update = (draft: Draft) =>
      draft.update(id, (entry) => {
        const { command, ...patch } = fn(publicEntry(entry));
        if (!command) return patch;
        const { params, meta } = encodeCommand(entry.command.method, command.params);
        return { ...patch, command: { ...command, params, meta } };
      });
    if (!this.#open) update(this.#trial());
    this.#change(update);
  }

  insert({ from, command: { method, params }, ...place }: OutboxInsert): string {
    const entry = {
      ...place,
      command: encodeCommand(method, params),
      id: this.#runtime.uuid(),
      ts: this.#runtime.now(),
    };
    const consumes = from !== undefined && this.#dispatcher.ledger.hasInbox;
    this.#trial().add(entry);
    this.#change((draft) => {
      if (consumes && !isInInbox(draft, from)) return;
      draft.add(entry);
      if (consumes) acknowledge(draft, from);
    });
    return entry.id;
  }

  /** Runs `fn` with the verbs applying straight to `draft`. */
  inside(draft: Draft, fn: () => void): void {
    this.#open = draft;
    try {
      fn();
    } finally {
      this.#open = undefined;
    }
  }

  #trial(): Draft {
    const { outbox } = this.#dispatcher.ledger;
    return outbox.draft(this.#open?.finish() ?? outbox.preview);
  }

  #change(apply: (draft: Draft) => void): void {
    if (this.#open) apply(this.#open);
    else this.#dispatcher.change(apply);
  }
}

const isInInbox = (draft: Draft, id: string) =>
  draft.protocols.some((protocol) => draft.lane(protocol).inbox?.some((settled) => settled.id === id));
