import { coalesced } from "../../io/coalesced.ts";
import type { Draft } from "../../outbox/draft.ts";
import { commandOf } from "../../outbox/entry.ts";
import { isolated } from "../../outbox/listeners.ts";
import type { Outbox } from "../../outbox/outbox.ts";
import type { CommandUpdate, OutboxCommand, SendFailure, StoredSettled } from "../../outbox/record.ts";
import { StatewireSendError } from "./send-error.ts";
import { type Ending, endingOf, storedOutcome, updateOf } from "./updates.ts";

const MAX_INBOX = 256;
const REMOVED: Ending = { failure: { fate: "aborted", cause: "removed" } };

type Call = { resolve(result: unknown): void; reject(error: unknown): void };
/** `after` tells the application, once the entry is gone from the disk. */
type Settling = { readonly ending: Ending; readonly after?: () => void };

export type LedgerOptions = {
  /** Keeps settled updates in the record until the application acknowledges them. */
  readonly inbox?: boolean;
  readonly onCommand?: (update: CommandUpdate) => void;
};

/** Ends the entries of one outbox, and tells whoever awaits them: this session, another sharer or the inbox. */
export class Ledger {
  readonly outbox: Outbox;
  readonly #options: LedgerOptions;
  readonly #calls = new Map<string, Call[]>();
  /** Calls whose write is under way, so that the absence of their entry means nothing yet. */
  readonly #unsaved = new Set<string>();
  readonly #settling = new Map<string, Settling>();

  constructor(outbox: Outbox, options: LedgerOptions) {
    this.outbox = outbox;
    this.#options = options;
  }

  /** This sharer's name, on shared storage. */
  get owner(): string | undefined {
    return this.outbox.storage.owner?.id;
  }

  get hasInbox(): boolean {
    return this.#options.inbox === true;
  }

  awaits(id: string): boolean {
    return this.#calls.has(id);
  }

  report(protocol: string, stored: StoredSettled, status: CommandUpdate["status"]): void {
    const { onCommand } = this.#options;
    if (onCommand) isolated(() => onCommand(updateOf(protocol, stored, status)));
  }

  /** Makes a change to entry `id`, and settles as that entry does. */
  call(id: string, apply: (draft: Draft) => void, onFailure: (error: unknown) => unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const call = { resolve, reject };
      this.#calls.set(id, [...(this.#calls.get(id) ?? []), call]);
      this.#unsaved.add(id);
      const done = () => {
        this.#unsaved.delete(id);
        this.sweepSoon();
      };
      this.outbox.transact(apply).then(done, (error) => {
        reject(onFailure(error));
        done();
      });
    });
  }

  /** Drops an entry, and stores its ending in the same write for those who are not here to be told. */
  settle(draft: Draft, id: string, ending: Ending = REMOVED): void {
    const found = draft.find(id);
    if (!found) return;
    const { protocol, stored } = found;
    draft.settle(id);

    const others = stored.by?.filter((sharer) => sharer !== this.owner) ?? [];
    if (others.length > 0) {
      const left = others.map((by) => ({ id, by, ...storedOutcome(ending) }));
      draft.patchLane(protocol, { outcomes: [...(draft.lane(protocol).outcomes ?? []), ...left] });
    }

    const { inbox, onCommand } = this.#options;
    let after: Settling["after"];
    if (inbox && ending !== REMOVED) after = this.#file(draft, protocol, settledOf(stored, ending));
    else if (onCommand) after = () => this.report(protocol, settledOf(stored, ending), "settled");
    this.#settling.set(id, { ending, after });
  }

  /** Hands the calls of an entry that has moved to another outbox over to the promise that now stands for it. */
  forward(id: string, outcome: Promise<unknown>): void {
    for (const { resolve } of this.#take(id)) resolve(outcome);
  }

  /** Gives up on every call and leaves the record alone. An entry that outlives the session may yet be sent. */
  disown(cause: "unmount" | "stream-gone", outlives: boolean): void {
    this.#sweep();
    const stamps = Object.values(this.outbox.record.lanes).flatMap(({ commands }) => commands);
    const stamped = new Set(stamps.map(({ id }) => id));
    for (const id of [...this.#calls.keys()]) {
      const failure: SendFailure = outlives || stamped.has(id) ? { fate: "lost", cause } : { fate: "aborted", cause };
      this.#end(id, this.#settling.get(id)?.ending ?? { failure });
    }
  }

  #file(draft: Draft, protocol: string, settled: StoredSettled): Settling["after"] {
    const inbox = [...(draft.lane(protocol).inbox ?? []), settled];
    const dropped = inbox.splice(0, inbox.length - MAX_INBOX).map((old) => updateOf(protocol, old, "settled"));
    draft.patchLane(protocol, { inbox });
    return dropped.length > 0 ? () => this.outbox.storage.onEvict?.({ reason: "inbox", dropped }) : undefined;
  }

  /** To be called after each write. */
  readonly sweepSoon = coalesced(() => this.#sweep());

  #sweep(): void {
    const lanes = Object.values(this.outbox.record.lanes);
    const left = lanes.flatMap(({ outcomes = [] }) => outcomes.filter(({ by }) => by === this.owner));
    for (const outcome of left) this.#end(outcome.id, endingOf(outcome));
    // If this write fails they stay, and the next sweep tries again.
    if (left.length > 0) this.outbox.transact((draft) => dropOutcomes(draft, this.owner, left)).catch(() => {});
    if (this.#calls.size + this.#settling.size === 0) return;

    const present = new Set(this.#unsaved);
    for (const { commands, outbox = [] } of lanes) {
      for (const { id } of commands) present.add(id);
      for (const { id } of outbox) present.add(id);
    }
    for (const [id, { ending, after }] of this.#settling) {
      if (present.has(id)) continue;
      this.#settling.delete(id);
      if (after) isolated(after);
      this.#end(id, ending);
    }
    for (const id of this.#calls.keys()) if (!present.has(id)) this.#end(id, REMOVED);
  }

  #end(id: string, { result, failure }: Ending): void {
    for (const call of this.#take(id)) {
      if (failure) call.reject(new StatewireSendError(failure));
      else call.resolve(result);
    }
  }

  #take(id: string): Call[] {
    const calls = this.#calls.get(id) ?? [];
    this.#calls.delete(id);
    return calls;
  }
}

/** Forgets the outcomes that were left for a sharer: those listed, or all. */
export function dropOutcomes(draft: Draft, sharer: string | undefined, only?: readonly { id: string }[]): void {
  for (const protocol of draft.protocols) {
    const { outcomes = [] } = draft.lane(protocol);
    const kept = outcomes.filter(({ id, by }) => by !== sharer || only?.every((read) => read.id !== id));
    if (kept.length < outcomes.length) draft.patchLane(protocol, { outcomes: kept });
  }
}

function settledOf(stored: OutboxCommand & { seq?: number }, ending: Ending): StoredSettled {
  const { id, ts, seq, localMeta } = stored;
  return {
    id,
    ts,
    ...commandOf(stored),
    ...(seq !== undefined && { seq }),
    ...(localMeta !== undefined && { localMeta }),
    ...storedOutcome(ending),
  };
}
