import { MAX_FRAME_STATEMENTS } from "../wire/limits.ts";
import { type Flight, LOST, mayHaveRun, type Turn, wouldRunAgain } from "./flight.ts";
import { buildFrame } from "./frames.ts";
import type { Outcome, Sender } from "./sender.ts";

/** What a transmitter needs of its lane. */
type TransmitterOwner = {
  readonly protocol: string;
  readonly sender: Sender | undefined;
  /** By number, in order. */
  flights(): ReadonlyMap<number, Flight>;
  /** The attach is still the lane's. */
  isCurrent(): boolean;
  isRenumbering(): boolean;
  conclude(flight: Flight, outcome: Outcome): Promise<unknown>;
  /** The stamp has gone out for the first time. */
  posted(flight: Flight): void;
};

/** Puts a lane's stamps on one attach, in order and a frame at a time. */
export class Transmitter {
  readonly #turn: Turn;
  readonly #lane: TransmitterOwner;
  #frameLimit = MAX_FRAME_STATEMENTS;
  #transmitting = false;

  constructor(turn: Turn, lane: TransmitterOwner) {
    this.#turn = turn;
    this.#lane = lane;
  }

  /** Sends every stamp that this attach has not been sent. */
  async transmit(): Promise<void> {
    if (this.#transmitting) return;
    this.#transmitting = true;
    for (let run = this.#nextRun(); run[0]; run = this.#nextRun()) {
      const [first] = run;
      if (this.#needsClearing(first)) await this.#clear(first);
      else await this.#sendFrame(run);
    }
    this.#transmitting = false;
  }

  /** The next stamps that can share a frame. */
  #nextRun(): Flight[] {
    const run: Flight[] = [];
    if (!this.#lane.isCurrent() || this.#turn.paused || this.#lane.isRenumbering()) return run;
    for (const flight of this.#lane.flights().values()) {
      if (!flight.mine || flight.lastSent === this.#turn || flight.concluding) continue;
      const last = run.at(-1);
      if (last && (flight.seq !== last.seq + 1 || this.#needsClearing(flight))) break;
      if (run.push(flight) === this.#frameLimit) break;
    }
    return run;
  }

  #needsClearing(flight: Flight): boolean {
    const turn = this.#turn;
    if (!mayHaveRun(flight, turn) || flight.seq <= turn.admitted || flight.cleared === turn) return false;
    return this.#lane.sender !== undefined || wouldRunAgain(flight);
  }

  async #clear(flight: Flight): Promise<void> {
    flight.cleared = this.#turn;
    await this.#lane.conclude(flight, wouldRunAgain(flight) ? LOST : { type: "unconfirmed" });
  }

  async #sendFrame(run: readonly Flight[]): Promise<void> {
    const [turn, lane] = [this.#turn, this.#lane];
    const { refusals } = turn;
    const entries = run.map(({ entry }) => entry);
    const frame = await buildFrame(lane.protocol, entries, lane.sender);
    if (!lane.isCurrent()) return;
    if ("error" in frame) {
      const [first] = run as [Flight];
      if (!first.concluding) await lane.conclude(first, { type: "unsendable", ...frame });
      return;
    }
    const sent = run.slice(0, frame.length);
    if (turn.refusals !== refusals || sent.some((flight) => lane.flights().get(flight.seq) !== flight)) return;

    const firsts = sent.filter(({ firstSent }) => !firstSent);
    for (const flight of firsts) flight.firstSent = turn;
    for (const flight of sent) flight.lastSent = turn;
    const receipt = turn.line.send(frame.text);
    for (const flight of firsts) lane.posted(flight);
    if (!receipt || (await receipt) === "sent") return;

    for (const flight of sent) flight.lastSent = undefined;
    this.#frameLimit = Math.ceil(sent.length / 2);
    if (sent.length > 1 || !sent[0]) return;
    this.#frameLimit = MAX_FRAME_STATEMENTS;
    await lane.conclude(sent[0], { type: "unsendable", error: new RangeError("the host finds it too large") });
  }
}
