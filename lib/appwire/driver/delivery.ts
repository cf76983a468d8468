import { messageIn } from "../../model/intent.ts";
import type { StampedEntry } from "../../outbox/entry.ts";
import { fromInput, toInput } from "../thread/input.ts";
import type { Input, Receipt } from "../wire.ts";
import { DONE, type Fate, fateOf, refusal } from "./fate.ts";
import type { Hub } from "./hub.ts";
import { hubMetaOf, type Mutation, RESOLVE_APPROVAL } from "./plan.ts";
import { needsResume } from "./run.ts";
import type { Session, Snapshot } from "./session.ts";
import { type Verdict, verdictOf } from "./verdict.ts";
import { laneOf } from "./waiting.ts";

/** What a delivery borrows from its sender. */
export type Courier = {
  readonly hub: Hub;
  readonly session: Session;
  readonly signal: AbortSignal;
  load(url: string): Promise<Blob>;
  /** Starts the daemon. If that cannot be done, what becomes of the entry. */
  resumeFor(entry: StampedEntry, uncertain: Mutation | undefined): Promise<Fate | undefined>;
  /** Counts an answer that decided nothing, and waits. False when it is time to ask the user. */
  setBack(entry: StampedEntry): Promise<boolean>;
  pause(failures: number): Promise<void>;
};

/** `restamp` frees the entry for another mutation: this one has certainly not run. */
export type Outcome = Fate | { readonly type: "restamp" };

/** Sends one stamp, unchanged, until the hub has taken it or refused it for good. */
export class Delivery {
  readonly #courier: Courier;
  readonly #entry: StampedEntry;
  readonly #mutation: Mutation;
  /** A message that the user has not yet been asked about. Anything else is safe to ask for twice. */
  readonly #isGuarded: boolean;
  #mayHaveArrived: boolean;

  constructor(courier: Courier, entry: StampedEntry, wasSent: boolean) {
    const wasReleased = hubMetaOf(entry).uncertain !== undefined;
    this.#courier = courier;
    this.#entry = entry;
    this.#mutation = entry.stamp.wire as Mutation;
    this.#isGuarded = messageIn(entry) !== undefined && !wasReleased;
    this.#mayHaveArrived = wasSent || wasReleased;
  }

  /** Rejects only when the sender has ended. */
  async run(): Promise<Outcome> {
    const { session, signal, resumeFor } = this.#courier;
    for (let attempt = 1; ; attempt++) {
      const snapshot = await session.whenCurrent();
      signal.throwIfAborted();
      const uncertain = this.#mayHaveArrived ? this.#mutation : undefined;
      const outcome =
        this.#fateIn(snapshot, uncertain) ??
        (snapshot &&
          (await (needsResume(snapshot) ? resumeFor(this.#entry, uncertain) : this.#try(snapshot, attempt))));
      if (outcome) return outcome;
    }
  }

  #fateIn(snapshot: Snapshot | undefined, uncertain?: Mutation): Fate | undefined {
    if (!snapshot) return refusal(this.#entry, { code: "thread-gone" });
    return fateOf(this.#entry, this.#courier.session, snapshot, uncertain);
  }

  async #try({ dialect, thread }: Snapshot, attempt: number): Promise<Outcome | undefined> {
    const { session, pause, setBack } = this.#courier;
    const isTooEarly = this.#mayHaveArrived && this.#isGuarded && !dialect.knowsMutations(thread);
    const verdict: Verdict | undefined = isTooEarly
      ? { type: "unknown", problem: { code: "outcome-unknown" } }
      : await this.#send().catch((error) => verdictOf(error, dialect));
    if (!verdict) return DONE;
    if (verdict.type === "conflict" || verdict.type === "refused") return this.#afterRefusal(verdict);

    if (verdict.type !== "unknown") await pause(attempt);
    else if (!(await setBack(this.#entry))) return this.#holdUncertain(verdict.problem.detail);
    if (verdict.type === "paced") return undefined;
    this.#mayHaveArrived = true;
    if (session.current) session.refresh();
    return undefined;
  }

  async #afterRefusal({ type, problem, isFinal }: Extract<Verdict, { isFinal: boolean }>): Promise<Outcome> {
    const { session, setBack } = this.#courier;
    if (type === "conflict" && this.#mutation.method === RESOLVE_APPROVAL) {
      this.#show();
      return DONE;
    }
    // The thread may have been cleared, or have moved on.
    session.refresh();
    const fate = this.#fateIn(
      await session.whenCurrent(),
      this.#mayHaveArrived && !isFinal ? this.#mutation : undefined,
    );
    if (fate) return fate;
    if (this.#mayHaveArrived && this.#isGuarded && !isFinal) return this.#holdUncertain(problem.detail);
    return type === "conflict" && (await setBack(this.#entry)) ? { type: "restamp" } : refusal(this.#entry, problem);
  }

  #holdUncertain(detail: string | undefined): Fate {
    return refusal(this.#entry, { code: "outcome-unknown", detail }, { uncertain: this.#mutation });
  }

  async #send(): Promise<undefined> {
    const { hub, load, signal } = this.#courier;
    const { method, params, meta } = this.#mutation;
    const message = messageIn(this.#entry);
    const input = message ? await toInput(message, meta?.invocation, load) : params[0].input;
    signal.throwIfAborted();
    const onResult = ({ receipt }: { receipt?: Receipt }) => this.#show(receipt, input);
    await hub.request(method, { ...params[0], input }, { onResult });
  }

  /** Puts what the hub took into the thread's state, before its entry leaves the outbox. */
  #show(receipt?: Receipt, input?: readonly Input[]): void {
    const { session } = this.#courier;
    const { method, params, meta: { queuedMessageId, merged = [] } = {} } = this.#mutation;
    const { escalationId } = params[0];
    const message = queuedMessageId ? session.waiting.find(queuedMessageId) : input && fromInput(this.#entry.id, input);
    // A replay that is already recorded lies in an older page.
    const isOld = receipt?.projectionState === "reflected" && receipt.disposition === "replayed";
    if (escalationId) session.confirm({ method: "evener/sandbox/escalation/resolved", params: { escalationId } });
    else if (receipt?.projectionState === "removed") session.withdraw(queuedMessageId ?? this.#entry.id);
    else if (message && !isOld) {
      const parts = [message, ...merged.map((id) => session.waiting.find(id))].flatMap((one) => one?.parts ?? []);
      for (const id of merged) session.waiting.forget(id);
      session.accept({ message: { ...message, parts }, lane: laneOf(method), turnId: receipt?.turnId });
    }
  }
}
