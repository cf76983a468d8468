import { isolated, Listeners } from "../../../outbox/listeners.ts";
import { share } from "../../wire/diff.ts";
import { produce } from "../../wire/draft.ts";
import { changesBetween } from "./changes.ts";
import { publicEntry } from "./outbox-verbs.ts";
import { commandsProxy, type Source } from "./source.ts";
import type { Helpers, Options, Outbox, OutboxEntry, Statewire } from "./types.ts";

/** A source's state with the client's own folds on top, worked out when it is read. */
export class Replica<TState, TCommands extends Statewire.Commands> {
  readonly #source: Source;
  readonly #options: () => Options<TState, TCommands>;
  readonly #listeners = new Listeners();
  #helpers: Helpers<TState, TCommands> | undefined;
  #isStale = true;
  /** What the listeners last heard of. */
  #published: Helpers<TState, TCommands> | undefined;
  #observed: unknown;

  constructor(source: Source, options: () => Options<TState, TCommands>) {
    this.#source = source;
    this.#options = options;
  }

  /** The same object until one of its fields changes. */
  readonly read = (): Helpers<TState, TCommands> => {
    const last = this.#helpers;
    if (last && !this.#isStale) return last;
    this.#isStale = false;
    const { documents, connection, isBusy, outbox } = this.#source;
    const entries = outbox?.list() ?? [];
    const next = {
      ...this.fixed,
      state: this.#fold(last?.state),
      documents,
      connection,
      isBusy,
      outbox: last && isSameList(last.outbox.entries, entries) ? last.outbox : this.#outboxOf(entries),
    };
    const isSame = last && Object.entries(next).every(([key, value]) => value === last[key as keyof typeof next]);
    this.#helpers = isSame ? last : next;
    return this.#helpers;
  };

  readonly subscribe = this.#listeners.add;

  /** For a reader that runs between a change in the source and the news of it. */
  invalidate(): void {
    this.#isStale = true;
  }

  readonly publish = (): void => {
    this.#isStale = true;
    const { onStateChange } = this.#options();
    if (!onStateChange && this.#listeners.size === 0) return;
    const helpers = this.read();
    if (helpers === this.#published) return;
    this.#published = helpers;
    this.#listeners.notify();

    const [before, state] = [this.#observed, helpers.state];
    const isPlaceholder = this.#source.state === undefined && state === this.#options().initialState;
    if (state === before || state === undefined || state === null || (isPlaceholder && before === undefined)) return;
    this.#observed = state;
    onStateChange?.(state, { changes: changesBetween(before, state) });
  };

  /** The helpers that never change. */
  readonly fixed = {
    getState: () => (this.#source.state === undefined ? this.#options().initialState : this.#source.state) as TState,
    commands: commandsProxy<TCommands>((method, params) => this.#invoke(this.#source.protocol, method, params)),
    invoke: (...call: Parameters<Source["invoke"]>) => this.#invoke(...call),
    setContext: (protocol: string, value: Statewire.Context) => this.#source.setContext(protocol, value),
  };

  #invoke(...call: Parameters<Source["invoke"]>): Promise<unknown> {
    this.#isStale = true;
    return this.#source.invoke(...call);
  }

  #fold(previous: unknown): TState {
    const { optimistic, materialize } = this.#options();
    const canonical = this.fixed.getState();
    if ((!optimistic && !materialize) || typeof canonical !== "object" || canonical === null) return canonical;
    let state: NonNullable<TState> = canonical;
    // A fold that throws is left out whole.
    const fold = (mutate: (draft: NonNullable<TState>) => void) =>
      isolated(() => {
        state = produce(state, mutate).state;
      });
    const { protocol, outbox } = this.#source;
    for (const entry of optimistic ? this.#source.pending : []) {
      if (entry.protocol !== protocol) continue;
      const { command, ts, state, localMeta } = publicEntry(entry);
      const stamp = entry.stamp && { seq: entry.stamp.seq, clientId: outbox?.clientId() };
      fold((draft) => optimistic?.(draft, command as Statewire.Command<TCommands>, { ts, state, localMeta, ...stamp }));
    }
    if (materialize) fold(materialize);
    // A fold makes its parts anew each time, and the host's own arrive as yet another copy.
    return previous === undefined ? state : share(previous, state);
  }

  #outboxOf(entries: readonly OutboxEntry[]): Outbox {
    const verbs = () => {
      const { outbox } = this.#source;
      if (!outbox) throw new Error("statewire: this transport has no outbox");
      this.#isStale = true;
      return outbox;
    };
    return {
      entries,
      hold: (id) => verbs().hold(id),
      release: (id) => verbs().release(id),
      remove: (id) => verbs().remove(id),
      update: (id, fn) => verbs().update(id, fn),
      insert: (entry) => verbs().insert(entry),
    };
  }
}

const isSameList = (a: readonly unknown[], b: readonly unknown[]) =>
  a.length === b.length && a.every((item, index) => item === b[index]);
