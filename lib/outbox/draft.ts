import {
  commandOf,
  entriesOf,
  entryOf,
  type OutboxEntry,
  OutboxError,
  type OutboxInsert,
  type OutboxPatch,
} from "./entry.ts";
import type { Command, OutboxCommand, SessionCommand, SessionLane, SessionRecord } from "./record.ts";

const EMPTY_LANE: SessionLane = { nextSeq: 1, commands: [] };

type NewEntry = OutboxInsert & Pick<OutboxCommand, "id" | "ts" | "by">;
type Found<Stored> = { protocol: string; index: number; stored: Stored };

/** The next record, as one write builds it. A verb that throws has changed nothing. */
export class Draft {
  #record: SessionRecord;
  readonly #durable: boolean;
  readonly #owner: string | undefined;
  /** The lists that this draft has copied and may change in place, so that a batch copies each once. */
  readonly #owned = new Set<readonly unknown[]>();

  constructor(record: SessionRecord, { durable = true, owner }: { durable?: boolean; owner?: string } = {}) {
    this.#record = record;
    this.#durable = durable;
    this.#owner = owner;
  }

  /** The record so far, which later verbs leave as it is. */
  finish(): SessionRecord {
    this.#owned.clear();
    return this.#record;
  }

  /** A copy to try changes on. */
  fork(): Draft {
    return new Draft(this.finish(), { durable: this.#durable, owner: this.#owner });
  }

  get clientId(): string {
    return this.#record.clientId;
  }

  /** Starts every lane's numbering again under a new client id. There must be no stamp. */
  rename(clientId: string): void {
    this.#record = { ...this.#record, clientId };
    for (const protocol of this.protocols) this.patchLane(protocol, { nextSeq: 1 });
  }

  get protocols(): string[] {
    return Object.keys(this.#record.lanes);
  }

  lane(protocol: string): SessionLane {
    return (Object.hasOwn(this.#record.lanes, protocol) && this.#record.lanes[protocol]) || EMPTY_LANE;
  }

  patchLane(protocol: string, patch: Partial<SessionLane>): void {
    const lanes = { ...this.#record.lanes, [protocol]: { ...this.lane(protocol), ...patch } };
    this.#record = { ...this.#record, lanes };
  }

  entryOf(protocol: string, stored: OutboxCommand | SessionCommand): OutboxEntry {
    return entryOf(protocol, stored, this.#durable);
  }

  entries(): OutboxEntry[] {
    return entriesOf(this.#record, this.#durable);
  }

  find(id: string): Found<OutboxCommand | SessionCommand> | undefined {
    for (const list of ["commands", "outbox"] as const) {
      for (const protocol of this.protocols) {
        const entries = this.lane(protocol)[list] ?? [];
        const index = entries.findIndex((entry) => entry.id === id);
        const stored = entries[index];
        if (stored) return { protocol, index, stored };
      }
    }
    return undefined;
  }

  /** The entry, which must be queued or held. */
  waiting(id: string): Found<OutboxCommand> {
    const found = this.find(id);
    if (!found) throw new OutboxError("no-entry", id);
    if ("seq" in found.stored) throw new OutboxError("in-flight", id);
    return found;
  }

  add({ id, ts, by, protocol, command, held, localMeta, after, before }: NewEntry): void {
    if (after !== undefined && before !== undefined) throw new Error("outbox: give after or before, not both");
    const anchor = after ?? before;
    const rank =
      anchor === undefined ? this.#lastRank(protocol) + 1 : this.#rankBeside(protocol, anchor, after ? 1 : -1);
    this.#place(protocol, defined({ id, ...commandOf(command), ts, rank, held: held || undefined, localMeta, by }));
  }

  update(id: string, fn: (entry: OutboxEntry) => OutboxPatch): void {
    const { protocol, index, stored } = this.waiting(id);
    const patch = fn(this.entryOf(protocol, stored));
    if (Object.keys(patch.command ?? {}).some((key) => key !== "params" && key !== "meta")) {
      throw new Error("outbox: a patch may only replace command.params");
    }
    const held = patch.held ?? stored.held;
    this.#list(protocol, "outbox")[index] = defined({
      ...stored,
      ...(patch.command && { params: patch.command.params, meta: patch.command.meta }),
      held: held || undefined,
      released: held ? undefined : (stored.held ?? stored.released),
      localMeta: "localMeta" in patch ? patch.localMeta : stored.localMeta,
    });
  }

  /** Notes that this sharer, too, awaits the outcome of a waiting entry. */
  await(id: string): void {
    const { protocol, index, stored } = this.waiting(id);
    if (this.#owner === undefined || stored.by?.includes(this.#owner)) return;
    this.#list(protocol, "outbox")[index] = { ...stored, by: [...(stored.by ?? []), this.#owner] };
  }

  remove(id: string): void {
    const { protocol, index } = this.waiting(id);
    this.#list(protocol, "outbox").splice(index, 1);
  }

  /** Gives a waiting entry its lane's next number, and freezes what is sent for it. */
  stamp(id: string, wire?: Command): void {
    const { protocol, index, stored } = this.waiting(id);
    const { held: _held, released: _released, ...entry } = stored;
    const seq = this.lane(protocol).nextSeq;
    this.#list(protocol, "outbox").splice(index, 1);
    this.#list(protocol, "commands").push(defined({ ...entry, seq, owner: this.#owner, wire }));
    this.patchLane(protocol, { nextSeq: seq + 1 });
  }

  /** Returns a stamped entry to its place among those that wait, changed by `patch`. */
  unstamp(id: string, patch?: OutboxPatch): void {
    const found = this.find(id);
    if (!found) throw new OutboxError("no-entry", id);
    if ("seq" in found.stored) {
      const { seq: _seq, owner: _owner, wire: _wire, ...entry } = found.stored;
      this.#list(found.protocol, "commands").splice(found.index, 1);
      this.#place(found.protocol, entry);
    }
    if (patch) this.update(id, () => patch);
  }

  /** Drops an entry for good, stamped or not. One that is already gone is no error. */
  settle(id: string): void {
    const found = this.find(id);
    if (found) this.#list(found.protocol, "seq" in found.stored ? "commands" : "outbox").splice(found.index, 1);
  }

  #list<Name extends "commands" | "outbox">(protocol: string, name: Name) {
    let list: readonly unknown[] = this.lane(protocol)[name] ?? [];
    if (!this.#owned.has(list)) {
      list = list.slice();
      this.#owned.add(list);
      this.patchLane(protocol, { [name]: list });
    }
    return list as NonNullable<SessionLane[Name]>[number][];
  }

  #place(protocol: string, entry: OutboxCommand): void {
    const outbox = this.#list(protocol, "outbox");
    outbox.splice(outbox.findLastIndex(({ rank }) => rank < entry.rank) + 1, 0, entry);
  }

  #lastRank(protocol: string): number {
    const { commands, outbox } = this.lane(protocol);
    return commands.reduce((last, { rank }) => Math.max(last, rank), outbox?.at(-1)?.rank ?? 0);
  }

  #rankBeside(protocol: string, anchor: string, side: 1 | -1): number {
    const found = this.waiting(anchor);
    if (found.protocol !== protocol) throw new OutboxError("no-entry", anchor);
    const { commands, outbox = [] } = this.lane(protocol);
    const ranks = [...commands, ...outbox].map(({ rank }) => rank).sort((a, b) => a - b);
    const own = found.stored.rank;
    const neighbour = ranks[ranks.indexOf(own) + side] ?? own + 2 * side;
    const middle = (own + neighbour) / 2;
    if (middle !== own && middle !== neighbour) return middle;
    // Halving has used up the precision between these two.
    const spread = <Entry extends OutboxCommand>(entry: Entry) => ({ ...entry, rank: ranks.indexOf(entry.rank) });
    this.patchLane(protocol, { commands: commands.map(spread), outbox: outbox.map(spread) });
    return ranks.indexOf(own) + side / 2;
  }
}

/** Without its undefined fields, so that a record is the same after a round trip through JSON. */
function defined<T extends object>(value: T): T {
  const kept: Partial<T> = {};
  for (const key in value) if (value[key] !== undefined) kept[key] = value[key];
  return kept as T;
}
