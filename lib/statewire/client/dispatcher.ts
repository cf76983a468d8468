import { backoffMs } from "../../io/backoff.ts";
import { delay, type Runtime } from "../../io/runtime.ts";
import type { Draft } from "../../outbox/draft.ts";
import { entriesOf, type OutboxEntry, OutboxError } from "../../outbox/entry.ts";
import { memoryStorage } from "../../outbox/memory.ts";
import { Outbox } from "../../outbox/outbox.ts";
import type { SendFailure } from "../../outbox/record.ts";
import type { StampRules } from "../../outbox/stamping.ts";
import { isQuotaError } from "../../outbox/stores/backend.ts";
import type { Answer, Hello, Refusal } from "../wire/packet.ts";
import type { Line } from "./flight.ts";
import { statementText } from "./frames.ts";
import { Lane } from "./lane.ts";
import { Ledger, type LedgerOptions } from "./ledger.ts";
import { StatewireSendError } from "./send-error.ts";
import type { Overtaking, Sender } from "./sender.ts";
import { followSharers } from "./sharers.ts";
import { encodeCommand } from "./updates.ts";

const WRITE_BACKOFF = { firstMs: 500, maxMs: 30_000 };
const NO_ROOM: SendFailure = { fate: "aborted", cause: "quota" };

export type InvokeOptions = {
  /** Enqueues it held. */
  readonly hold?: boolean;
  /** Stored with the entry, and never sent. */
  readonly localMeta?: unknown;
};

export type DispatcherOptions = LedgerOptions & {
  readonly runtime: Runtime;
  /** Holds the client id and the durable lanes. Without one they last as long as the session. */
  readonly outbox?: Outbox;
  readonly sender?: Sender;
  /** By protocol. */
  readonly canOvertake?: Overtaking;
  /** Runs in each write that may stamp entries of a lane, before it does. */
  readonly beforeStamping?: (draft: Draft, protocol: string, rules: StampRules) => void;
};

type DispatcherOwner = {
  /** An outbox has changed, or a change to one has begun or failed. */
  changed(): void;
  storageFailed(error: unknown): void;
};

/** The sending half of a session: its outboxes, and a lane for each protocol that a hello has named. */
export class Dispatcher {
  /** Over the session's outbox. */
  readonly ledger: Ledger;
  /** Ephemeral lanes belong to an attach, so they stay out of a stored or shared record. */
  readonly #scratch: Ledger;
  readonly #options: DispatcherOptions;
  readonly #owner: DispatcherOwner;
  readonly #signal: AbortSignal;
  readonly #lanes = new Map<string, Lane>();

  constructor(options: DispatcherOptions, owner: DispatcherOwner, signal: AbortSignal) {
    const { runtime, outbox, onCommand } = options;
    this.#options = options;
    this.#owner = owner;
    this.#signal = signal;
    this.#scratch = new Ledger(new Outbox(memoryStorage(), runtime), { onCommand });
    this.ledger = outbox ? new Ledger(outbox, options) : this.#scratch;
    const subscriptions = this.#ledgers.map((ledger) => {
      ledger.outbox.drive((draft) => this.#step(ledger, draft), signal);
      return ledger.outbox.subscribe(() => this.#follow(ledger));
    });
    followSharers(this.ledger.outbox, (apply) => this.persist(apply), signal);
    signal.addEventListener("abort", () => {
      for (const unsubscribe of subscriptions) unsubscribe();
      this.disown("unmount");
    });
  }

  /** Whether anything needs the host: an entry that is not held, or a stamp without a verdict. */
  get hasWork(): boolean {
    return this.#ledgers.some(({ outbox }) =>
      outbox.entries.some(({ protocol, state, stamp }) =>
        stamp ? !this.#lanes.get(protocol)?.hasVerdict(stamp.seq) : state === "queued",
      ),
    );
  }

  /** The commands whose effect is not in the documents yet, from the moment they are invoked, in queue order. */
  get pending(): OutboxEntry[] {
    return this.#ledgers
      .flatMap(({ outbox }) => entriesOf(outbox.preview, outbox.storage.durable))
      .filter((entry) => this.#lanes.get(entry.protocol)?.isPending(entry) ?? true);
  }

  invoke(protocol: string, method: string, params: readonly unknown[], options: InvokeOptions = {}): Promise<unknown> {
    const { runtime } = this.#options;
    const command = encodeCommand(method, params);
    try {
      statementText(protocol, Number.MAX_SAFE_INTEGER, command);
    } catch {
      throw new StatewireSendError(NO_ROOM);
    }
    const ledger = this.#lanes.get(protocol)?.ledger ?? (protocol.includes("/") ? this.#scratch : this.ledger);
    const { hold: held, localMeta } = options;
    const [id, ts, by] = [runtime.uuid(), runtime.now(), ledger.owner === undefined ? undefined : [ledger.owner]];
    const outcome = this.call(id, (draft) => draft.add({ id, ts, by, protocol, command, held, localMeta }), ledger);
    ledger.report(protocol, { id, ts, ...command, localMeta }, "queued");
    return outcome;
  }

  /** Makes a change to entry `id`, and settles as that entry does. */
  call(id: string, apply: (draft: Draft) => void, ledger = this.ledger): Promise<unknown> {
    const outcome = ledger.call(id, apply, (error) => this.#writeFailed(error));
    this.#owner.changed();
    return outcome;
  }

  /** Makes a change that nobody awaits. If its entry has gone out meanwhile, the outbox shows that. */
  change(apply: (draft: Draft) => void): void {
    this.ledger.outbox.transact(apply).catch((error) => this.#writeFailed(error));
    this.#owner.changed();
  }

  /** What a caller is told of a change that did not land. Anything but a refusal stops the session. */
  #writeFailed(error: unknown): unknown {
    this.#owner.changed();
    if (error instanceof OutboxError) return error;
    if (isQuotaError(error)) return new StatewireSendError(NO_ROOM);
    if (!this.#options.sender) this.#owner.storageFailed(error);
    return new StatewireSendError({ fate: "aborted", cause: "stream-gone" });
  }

  /** A write that the session cannot do without. With a sender it is tried until it lands. */
  async persist(apply: (draft: Draft) => void, { outbox } = this.ledger): Promise<boolean> {
    const { runtime, sender } = this.#options;
    for (let failures = 1; !this.#signal.aborted; failures++) {
      try {
        await outbox.transact(apply);
        return true;
      } catch (error) {
        if (!sender) {
          this.#owner.storageFailed(error);
          break;
        }
        await delay(runtime, backoffMs(runtime, WRITE_BACKOFF, failures), this.#signal).catch(() => {});
      }
    }
    return false;
  }

  attach({ protocols }: Hello, line: Line): void {
    for (const { name, seq, record } of protocols) {
      const lane = this.#lanes.get(name) ?? this.#addLane(name, record === "ephemeral");
      lane.attach(line, seq);
    }
  }

  /** Resends what has no verdict, and stamps what may now go. */
  flush(): void {
    for (const lane of this.#lanes.values()) lane.transmit();
    for (const ledger of this.#ledgers) void this.persist(() => {}, ledger);
  }

  /** The documents have changed. A trial comes first, since a write may cost a lock and this runs for every token. */
  reconsider(): void {
    if (!this.#options.sender || ![...this.#lanes.values()].some((lane) => lane.awaitsState)) return;
    const { outbox } = this.ledger;
    const trial = outbox.draft();
    this.#step(this.ledger, trial);
    if (trial.finish() !== outbox.record) void this.persist(() => {});
  }

  answer(answer: Answer): void {
    this.#lanes.get(answer.protocol)?.answer(answer);
  }

  refuse({ protocols, retry }: Refusal): void {
    for (const { name, seq } of protocols) this.#lanes.get(name)?.refuse(seq, retry);
  }

  /** The session has stopped: fails what this sharer was sending or about to. Held entries stay, as do a sender's. */
  abandon(): void {
    for (const ledger of this.#ledgers) {
      if (this.#options.sender && ledger === this.ledger) continue;
      void this.persist((draft) => {
        for (const protocol of draft.protocols) {
          const { commands, outbox = [] } = draft.lane(protocol);
          const sent = commands.filter(({ owner }) => owner === ledger.owner);
          const unsent = outbox.filter(({ id, held }) => !held && (ledger.owner === undefined || ledger.awaits(id)));
          const aborted: SendFailure = {
            fate: "aborted",
            cause: "stream-gone",
            ...(sent[0] && { predecessorLost: true }),
          };
          for (const { id } of sent) ledger.settle(draft, id, { failure: { fate: "lost", cause: "stream-gone" } });
          for (const { id } of unsent) ledger.settle(draft, id, { failure: aborted });
        }
      }, ledger);
    }
  }

  /** Rejects every call without writing. */
  disown(cause: "unmount" | "stream-gone"): void {
    for (const ledger of this.#ledgers) ledger.disown(cause, ledger !== this.#scratch);
  }

  get #ledgers(): Ledger[] {
    return this.ledger === this.#scratch ? [this.ledger] : [this.ledger, this.#scratch];
  }

  #addLane(protocol: string, ephemeral: boolean): Lane {
    const [ledger, other] = ephemeral ? [this.#scratch, this.ledger] : [this.ledger, this.#scratch];
    const sender = ephemeral ? undefined : this.#options.sender;
    const lane = new Lane({
      runtime: this.#options.runtime,
      protocol,
      ephemeral,
      ledger,
      sender,
      persist: (apply) => this.persist(apply, ledger),
    });
    this.#lanes.set(protocol, lane);
    if (ledger !== other && other.outbox.preview.lanes[protocol]) void this.#move(protocol, other, ledger);
    return lane;
  }

  /** Entries that were invoked before a hello said what kind of lane theirs is. */
  async #move(protocol: string, from: Ledger, to: Ledger): Promise<void> {
    const waiting = from.outbox.draft(from.outbox.preview).lane(protocol).outbox ?? [];
    const mine = waiting.filter(({ id }) => from.owner === undefined || from.awaits(id));
    for (const { id, ts, held, localMeta, ...command } of mine) {
      const outcome = this.call(id, (draft) => draft.add({ id, ts, protocol, command, held, localMeta }), to);
      from.forward(id, outcome);
      outcome.catch(() => {});
    }
    await this.persist((draft) => {
      for (const { id } of mine) draft.settle(id);
    }, from);
  }

  #step(ledger: Ledger, draft: Draft): void {
    const { canOvertake, beforeStamping } = this.#options;
    for (const [protocol, lane] of this.#lanes) {
      if (lane.ledger !== ledger) continue;
      lane.step(draft, canOvertake?.[protocol], beforeStamping && ((rules) => beforeStamping(draft, protocol, rules)));
    }
  }

  #follow(ledger: Ledger): void {
    ledger.sweepSoon();
    for (const lane of this.#lanes.values()) if (lane.ledger === ledger) lane.sync();
    this.#owner.changed();
  }
}
