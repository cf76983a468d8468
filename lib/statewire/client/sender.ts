import type { CanOvertake, OutboxEntry, StampedEntry } from "../../outbox/entry.ts";
import type { Command, SendFailure } from "../../outbox/record.ts";
import type { Preparation } from "../../outbox/stamping.ts";

/** What is known of a stamp when its sender is asked about it. */
export type Outcome =
  | { readonly type: "result"; readonly result: unknown }
  /** The host's verdict, or fate `lost` when the host no longer has this client's record. */
  | { readonly type: "failure"; readonly failure: SendFailure }
  /**
   * It may have been sent before, and this hello does not count it. Either it never arrived or the host forgot, and
   * a host that forgot would run a resent number 1 again. `retry` sends it again under the same number.
   */
  | { readonly type: "unconfirmed" }
  /** `expand` threw, or the frame is too large. It did not go out on this attach. */
  | { readonly type: "unsendable"; readonly error: unknown };

export type Decision =
  | { readonly type: "settle" }
  /** Frees the entry for a new stamp. Only for one that has certainly not run. */
  | { readonly type: "retry"; readonly localMeta?: unknown }
  | { readonly type: "hold"; readonly localMeta?: unknown };

/** Takes over how the entries of a session's outbox are sent. With one, only its decisions settle an entry. */
export type Sender = {
  /** With this many stamps unsettled, only an entry that can overtake them all is stamped. */
  readonly maxInFlight?: number;
  /**
   * Turns an entry into its wire command, once, from the documents as they are now. It runs only while attached, and
   * must have no effects. After `wait` it is asked again on every packet and write, and on `Session.flush`.
   */
  prepare?(entry: OutboxEntry): Preparation;
  /** Runs before every transmission, and its result is not stored. */
  expand?(command: Command, entry: StampedEntry): Command | Promise<Command>;
  /**
   * The stamp stays on disk until this resolves. `signal` ends with the attach. If it throws, the session attaches
   * again, and the stamp is resent and asked about anew.
   */
  decide(entry: StampedEntry, outcome: Outcome, signal: AbortSignal): Decision | Promise<Decision>;
};

export type Overtaking = Readonly<Record<string, CanOvertake>>;
