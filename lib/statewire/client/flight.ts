import type { StampedEntry } from "../../outbox/entry.ts";

/** An attach, from its hello on. */
export type Line = {
  readonly signal: AbortSignal;
  send(frame: string): undefined | Promise<"sent" | "too-large">;
  delay(ms: number): Promise<void>;
  drop(error: unknown): void;
};

/** The lane's view of one attach. */
export type Turn = {
  readonly line: Line;
  readonly clientId: string;
  /** The highest number that the host has owned to on this attach. */
  admitted: number;
  /** Counts refusals, each of which voids a frame that was being built. */
  refusals: number;
  /** A refusal has said less than `admitted`, and no answer has come since. */
  contradicted: boolean;
  /** Another sharer has stamped or settled something on this lane. */
  sawOthers: boolean;
  /** Waiting out a refusal. */
  paused: boolean;
};

/** What a lane knows of a stamp beyond what is on disk. */
export type Flight = {
  readonly entry: StampedEntry;
  readonly seq: number;
  /** This sharer sends and settles it. */
  mine: boolean;
  /** Where it first went out: `earlier` if that was not seen, and absent if it certainly never has. */
  firstSent?: Turn | "earlier";
  lastSent?: Turn;
  /** The attach for which its resend was cleared. */
  cleared?: Turn;
  admitted?: true;
  /** Its effect is in the documents, or never will be. */
  applied?: true;
  /** Its fate is being decided and written. */
  concluding?: Promise<unknown>;
};

/** The outcome of a stamp whose host has lost this client's record. */
export const LOST = { type: "failure", failure: { fate: "lost", cause: "session-lost" } } as const;

export const newTurn = (line: Line, clientId: string): Turn => ({
  line,
  clientId,
  admitted: 0,
  refusals: 0,
  contradicted: false,
  sawOthers: false,
  paused: false,
});

/** It went out before this attach, whose refusals therefore say nothing of whether it ran. */
export const mayHaveRun = ({ firstSent }: Flight, turn: Turn) => firstSent !== undefined && firstSent !== turn;

/** A host that forgot the client takes number 1 as new. It refuses any other, which gives it away. */
export const wouldRunAgain = ({ seq, admitted }: Flight) => seq === 1 && admitted === true;
