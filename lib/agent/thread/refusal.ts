export type RefusalReason =
  | "invalid-message"
  | "wrong-state"
  | "duplicate-id"
  | "wrong-anchor"
  | "already-dispatched"
  | "already-answered"
  | "capability-missing"
  | "unknown-id"
  | "unknown-anchor"
  | "not-adjacent"
  | "queue-full";

/** A command of the runs dialect that is turned down, having changed nothing. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  readonly reason: RefusalReason;

  constructor(reason: RefusalReason, message: string) {
    super(message);
    this.reason = reason;
  }
}
