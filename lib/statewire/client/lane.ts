/**
 * One protocol's commands, from stamp to verdict. What keeps them from being lost or doubled:
 *
 * - A stamp is on disk before it is sent, and stays there until its verdict has been acted on.
 * - It is only ever resent under its own number, which the host runs once.
 * - Numbering goes back only on a gap refusal, and only a stamp that certainly did not run gets a new number.
 */
import type { Runtime } from "../../io/runtime.ts";
import type { Draft } from "../../outbox/draft.ts";
import type { OutboxEntry, StampedEntry } from "../../outbox/entry.ts";
import type { SendFailure, SessionCommand } from "../../outbox/record.ts";
import { type StampRules, stampReady } from "../../outbox/stamping.ts";
import { MAX_CLIENT_INFLIGHT } from "../wire/limits.ts";
import type { Answer } from "../wire/packet.ts";
import { type Flight, type Line, LOST, mayHaveRun, newTurn, type Turn } from "./flight.ts";
import type { Ledger } from "./ledger.ts";
import type { Decision, Outcome, Sender } from "./sender.ts";
import { Transmitter } from "./transmitter.ts";
import { endingFor, failureOf } from "./updates.ts";

export type LaneOptions = {
  readonly runtime: Runtime;
  readonly protocol: string;
  readonly ephemeral: boolean;
  readonly ledger: Ledger;
  readonly sender: Sender | undefined;
  /** Writes until it lands, and resolves false if the session gave up first. */
  persist(apply: (draft: Draft) => void): Promise<boolean>;
};

export class Lane {
  readonly #options: LaneOptions;
  /** By number, in order. */
  #flights = new Map<number, Flight>();
  #turn: Turn | undefined;
  #transmitter: Transmitter | undefined;
  /** Renumberings under way, during which nothing is stamped or sent. */
  #renumbering = 0;
  #nextSeq = 1;
  #clientId = "";
  #awaitsState = false;

  constructor(options: LaneOptions) {
    this.#options = options;
    this.sync(true);
  }

  get ledger(): Ledger {
    return this.#options.ledger;
  }

  /** `prepare` said to wait, so a change in the documents may free an entry. */
  get awaitsState(): boolean {
    return this.#awaitsState;
  }

  /** Whether a stamp is this sharer's, and its effect is still to come. */
  isPending({ stamp }: OutboxEntry): boolean {
    const flight = stamp && this.#flights.get(stamp.seq);
    return !flight || (flight.mine && !flight.applied);
  }

  hasVerdict(seq: number): boolean {
    return this.#flights.get(seq)?.concluding !== undefined;
  }

  attach(line: Line, watermark: number): void {
    const { protocol, sender } = this.#options;
    const turn = newTurn(line, this.#clientId);
    this.#turn = turn;
    this.#transmitter = new Transmitter(turn, {
      protocol,
      sender,
      flights: () => this.#flights,
      isCurrent: () => turn === this.#turn,
      isRenumbering: () => this.#renumbering > 0,
      conclude: (flight, outcome) => this.#conclude(turn, flight, outcome),
      posted: (flight) => this.#report(flight, "posted"),
    });
    this.#admit(turn, watermark);
    // Another sharer may have sent a stamp that this one never did.
    if (this.ledger.owner !== undefined) for (const flight of this.#flights.values()) flight.firstSent ??= "earlier";
    line.signal.addEventListener("abort", () => this.#detach());
  }

  /** The lane's part in every write. */
  step(draft: Draft, canOvertake: StampRules["canOvertake"], beforeStamping?: (rules: StampRules) => void): void {
    const { protocol, sender } = this.#options;
    const turn = this.#turn;
    if (turn?.clientId !== draft.clientId || this.#renumbering > 0) return;
    if (draft.lane(protocol).nextSeq <= turn.admitted) draft.patchLane(protocol, { nextSeq: turn.admitted + 1 });
    this.#awaitsState = false;
    const prepare = (entry: OutboxEntry) => {
      const step = sender?.prepare?.(entry) ?? { type: "send" };
      this.#awaitsState ||= step.type === "wait";
      return step;
    };
    const rules = { canOvertake, prepare, maxInFlight: sender?.maxInFlight ?? MAX_CLIENT_INFLIGHT };
    beforeStamping?.(rules);
    stampReady(draft, protocol, rules);
  }

  /** Follows the record, and sends what is new in it. */
  sync(inherited = false): void {
    const { protocol, ledger } = this.#options;
    const draft = ledger.outbox.draft();
    if (draft.clientId !== this.#clientId) {
      // The session is about to attach under the new id, and this attach's numbers mean nothing there.
      this.#clientId = draft.clientId;
      this.#flights.clear();
      this.#turn = undefined;
    }
    const flights = new Map<number, Flight>();
    const { commands, nextSeq } = draft.lane(protocol);
    for (const stamp of commands) {
      const mine = stamp.owner === ledger.owner;
      let flight = this.#flights.get(stamp.seq);
      if (flight?.entry.id !== stamp.id) {
        flight = { entry: draft.entryOf(protocol, stamp) as StampedEntry, seq: stamp.seq, mine };
        if (inherited || !mine) flight.firstSent = "earlier";
      }
      flight.mine ||= mine;
      flights.set(stamp.seq, flight);
    }
    const turn = this.#turn;
    if (turn && ledger.owner !== undefined) turn.sawOthers ||= this.#showsOthers(flights, nextSeq, turn);
    this.#flights = flights;
    this.#nextSeq = nextSeq;
    this.transmit();
  }

  /** Whether the record has lost a stamp or used a number by any hand but this lane's. */
  #showsOthers(flights: ReadonlyMap<number, Flight>, nextSeq: number, { admitted }: Turn): boolean {
    if (this.#renumbering > 0) return false;
    const stamped = [...flights.values()].filter((flight) => flight.mine && this.#flights.get(flight.seq) !== flight);
    if (nextSeq - Math.max(this.#nextSeq, admitted + 1) > stamped.length) return true;
    return [...this.#flights.values()].some((flight) => flights.get(flight.seq) !== flight && !flight.concluding);
  }

  answer(answer: Answer): void {
    const turn = this.#turn;
    if (!turn) return;
    const flight = this.#flights.get(answer.seq);
    // Any other answer may be about a number from before a renumbering, or from before this hello.
    if (answer.dur || flight) this.#admit(turn, answer.seq);
    if (!flight?.mine || !flight.firstSent || !answer.type || flight.concluding) return;
    if (answer.type === "applied") {
      if (!flight.applied) this.#report(flight, "applied");
      flight.applied = true;
    } else if (answer.type === "result") void this.#conclude(turn, flight, { type: "result", result: answer.payload });
    else void this.#conclude(turn, flight, { type: "failure", failure: failureOf(answer) });
  }

  refuse(seq: number, retryMs: number | undefined): void {
    const turn = this.#turn;
    if (!turn || turn.paused || this.#renumbering > 0) return;
    // Once, that is a receipt overtaken by the stream. Twice, the host has forgotten what it admitted.
    const contradicted = seq < turn.admitted;
    if (contradicted && turn.contradicted) {
      turn.line.drop("the host took back an admission");
      return;
    }
    this.#admit(turn, seq);
    turn.contradicted = contradicted;
    turn.refusals++;

    const remaining = [...this.#flights.values()].filter((flight) => flight.seq > turn.admitted && !flight.concluding);
    for (const flight of remaining) flight.lastSent = undefined;
    const [oldest] = remaining;
    if (oldest && oldest.seq > turn.admitted + 1) {
      void this.#recover(turn);
      return;
    }
    // Another sharer's stamp may be what is missing. Sending it twice is harmless, and waiting for it is not.
    const lastMine = remaining.findLastIndex(({ mine }) => mine);
    for (const flight of remaining.slice(0, Math.max(0, lastMine))) flight.mine = true;
    if (oldest) void this.#resend(turn, retryMs);
  }

  async #resend(turn: Turn, afterMs: number | undefined): Promise<void> {
    turn.paused = true;
    if (afterMs !== undefined) await turn.line.delay(afterMs);
    turn.paused = false;
    this.transmit();
  }

  transmit(): void {
    void this.#transmitter?.transmit();
  }

  #conclude(turn: Turn, flight: Flight, outcome: Outcome): Promise<unknown> {
    if (outcome.type !== "unconfirmed") flight.applied = true;
    flight.concluding = this.#decideAndWrite(turn, flight, outcome);
    return flight.concluding;
  }

  async #decideAndWrite(turn: Turn, flight: Flight, outcome: Outcome): Promise<void> {
    const { sender, ledger, protocol, persist } = this.#options;
    let decision: Decision = { type: "settle" };
    if (sender) {
      try {
        // The sender looks at what its own listener has made of this packet.
        await undefined;
        decision = await sender.decide(flight.entry, outcome, turn.line.signal);
      } catch (error) {
        flight.concluding = undefined;
        return this.#turn?.line.drop(error);
      }
    }
    const { id } = flight.entry;
    const isSame = (stamp: SessionCommand) => stamp.id === id && stamp.seq === flight.seq;
    const write = (draft: Draft) => {
      if (!draft.lane(protocol).commands.some(isSame)) return;
      if (decision.type === "settle") return ledger.settle(draft, id, endingFor(outcome));
      const { localMeta = flight.entry.localMeta } = decision;
      draft.unstamp(id, { held: decision.type === "hold", localMeta });
    };
    if (outcome.type !== "unconfirmed" || decision.type !== "retry") await persist(write);
    flight.concluding = undefined;
    if (outcome.type === "unconfirmed") this.transmit();
  }

  /** The host lacks numbers that nobody can send any more: it has lost this client's record. */
  async #recover(turn: Turn): Promise<void> {
    const { runtime, protocol, ledger, sender, persist } = this.#options;
    const watermark = turn.admitted;
    // Another sharer may have filled the gap, and settled its stamp, since the host wrote this refusal.
    if (turn.sawOthers) return turn.line.drop("the host reported a gap");
    this.#renumbering++;
    const { nextSeq } = ledger.outbox.draft().lane(protocol);
    await Promise.all([...this.#flights.values()].map(({ concluding }) => concluding));
    const doubtful = [...this.#flights.values()].filter((flight) => flight.seq > watermark && mayHaveRun(flight, turn));
    if (sender && turn === this.#turn) {
      await Promise.all(doubtful.map((flight) => flight.concluding ?? this.#conclude(turn, flight, LOST)));
    }

    const newId = runtime.uuid();
    const renumber = (draft: Draft) => {
      const lane = draft.lane(protocol);
      if (lane.nextSeq !== nextSeq || draft.clientId !== turn.clientId) return;
      const above = lane.commands.filter(({ seq }) => seq > watermark);
      // Without a sender to judge, what followed a lost command is not run without it.
      const lost = !sender && doubtful.length > 0 ? [...above, ...(lane.outbox ?? [])] : [];
      for (const { id } of lost) ledger.settle(draft, id, endingFor(LOST));
      if (lost.length === 0) for (const { id } of above) draft.unstamp(id);
      // With several attaches, a frame still on its way could take a number that is used again. A new id leaves it
      // behind the gap for good.
      const isClear = draft.protocols.every((name) => draft.lane(name).commands.length === 0);
      if (ledger.owner !== undefined && isClear) draft.rename(newId);
      else draft.patchLane(protocol, { nextSeq: watermark + 1 });
    };
    if (turn === this.#turn) await persist(renumber);
    this.#resume();
  }

  #detach(): void {
    this.#turn = undefined;
    const { ephemeral, protocol, ledger, persist } = this.#options;
    if (!ephemeral) return;
    this.#renumbering++;
    const failure: SendFailure = { fate: "lost", cause: "stream-gone" };
    void persist((draft) => {
      for (const { id, seq } of [...draft.lane(protocol).commands]) {
        if (this.#flights.get(seq)?.firstSent) ledger.settle(draft, id, { failure });
        else draft.unstamp(id);
      }
      draft.patchLane(protocol, { nextSeq: 1 });
    }).then(() => this.#resume());
  }

  #resume(): void {
    this.#renumbering--;
    void this.#options.persist(() => {});
    this.transmit();
  }

  #admit(turn: Turn, seq: number): void {
    if (seq <= turn.admitted) return;
    turn.admitted = seq;
    turn.contradicted = false;
    for (const flight of this.#flights.values()) {
      if (flight.seq > seq) break;
      flight.admitted = true;
    }
  }

  #report({ entry: { id, ts, command, localMeta }, seq }: Flight, status: "posted" | "applied"): void {
    this.#options.ledger.report(this.#options.protocol, { id, ts, ...command, seq, localMeta }, status);
  }
}
