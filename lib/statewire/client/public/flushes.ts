import type { Draft } from "../../../outbox/draft.ts";
import { isolated } from "../../../outbox/listeners.ts";
import type { CommandUpdate, OutboxCommand } from "../../../outbox/record.ts";
import { type StampRules, stampReady } from "../../../outbox/stamping.ts";
import { type OutboxVerbs, publicEntry } from "./outbox-verbs.ts";
import type { FlushReason, OnFlush } from "./types.ts";

/** Offers the application the entries that are about to be stamped, and says why each goes now. */
export class Flushes {
  readonly #mountedAt: number;
  /** The unsettled commands that this client has enqueued or sent. */
  readonly #seen = new Map<string | undefined, CommandUpdate["status"]>();

  constructor(mountedAt: number) {
    this.#mountedAt = mountedAt;
  }

  observe({ id, status }: CommandUpdate): void {
    if (status === "settled") this.#seen.delete(id);
    else this.#seen.set(id, status);
  }

  offer(draft: Draft, protocol: string, rules: StampRules, verbs: OutboxVerbs, onFlush: OnFlush): void {
    const offered = new Set<string>();
    // What the application does to one entry may free others, which it is then offered too.
    for (let due = dueIn(draft, protocol, rules); due.some(({ id }) => !offered.has(id));) {
      const fresh = due.filter(({ id }) => !offered.has(id));
      for (const { id } of fresh) offered.add(id);
      for (const reason of new Set(fresh.map((entry) => this.#reasonFor(entry)))) {
        const commands = fresh
          .filter((entry) => this.#reasonFor(entry) === reason && draft.find(entry.id))
          .map((entry) => publicEntry(draft.entryOf(protocol, entry)));
        if (commands.length > 0) isolated(() => verbs.inside(draft, () => onFlush({ commands, reason })));
      }
      due = dueIn(draft, protocol, rules);
    }
  }

  #reasonFor({ id, ts, released }: OutboxCommand): FlushReason {
    const status = this.#seen.get(id);
    if (released) return "release";
    if (status) return status === "queued" ? "enqueue" : "reconnect";
    return ts < this.#mountedAt ? "reload" : "enqueue";
  }
}

function dueIn(draft: Draft, protocol: string, rules: StampRules): OutboxCommand[] {
  const trial = draft.fork();
  stampReady(trial, protocol, rules);
  const stamped = new Set(trial.lane(protocol).commands.map(({ id }) => id));
  return draft.lane(protocol).outbox?.filter(({ id }) => stamped.has(id)) ?? [];
}
