import { listen } from "../../io/signals.ts";
import { canOvertake, INTENT_LANE } from "../../model/intent.ts";
import type { Draft } from "../../outbox/draft.ts";
import type { OutboxEntry, StampedEntry } from "../../outbox/entry.ts";
import type { Outbox } from "../../outbox/outbox.ts";
import { type Preparation, stampReady } from "../../outbox/stamping.ts";
import { hubProblem, UnansweredError } from "../error.ts";
import { mutationIdFor } from "../mutation-id.ts";
import { type Courier, Delivery, type Outcome } from "./delivery.ts";
import { DONE, type Fate, fateOf, refusal } from "./fate.ts";
import { type HubMeta, hubMetaOf, type Mutation, plan } from "./plan.ts";
import { needsResume } from "./run.ts";

/** How often a hub may answer without deciding before the user is asked. A lost socket does not count. */
const MAX_SETBACKS = 6;

const WAIT = { type: "wait" } as const;

export type SenderParts = Pick<Courier, "hub" | "session" | "load"> & {
  readonly outbox: Outbox;
  /** Starts the thread's daemon, and has the thread read again. */
  resume(): Promise<void>;
};

/** Drains one thread's outbox: it stamps each entry when its turn has come, and stores what became of it. */
export class Sender {
  readonly #parts: SenderParts;
  readonly #courier: Courier;
  /** Stamps below this were made by an earlier sender, which may have sent them. */
  readonly #firstOwnSeq: number;
  readonly #delivering = new Set<number>();
  readonly #setbacks = new Map<string, number>();
  #isResuming = false;

  constructor(parts: SenderParts, signal: AbortSignal) {
    const { hub, outbox } = parts;
    this.#parts = parts;
    this.#courier = {
      ...parts,
      signal,
      resumeFor: (entry, uncertain) => this.#resumeFor(entry, uncertain),
      setBack: (entry) => this.#setBack(entry),
      pause: (failures) => hub.pause(failures, signal),
    };
    this.#firstOwnSeq = outbox.draft().lane(INTENT_LANE).nextSeq;
    outbox.drive((draft) => this.#step(draft), signal);
    listen([outbox], signal, () => this.#deliverStamps());
  }

  /** Called whenever the session has changed. */
  poke(): void {
    const { outbox } = this.#parts;
    if (outbox.entries.length === 0 || this.#courier.signal.aborted) return;
    this.#deliverStamps();
    outbox.flush().catch(() => this.#courier.pause(MAX_SETBACKS).then(() => this.poke()));
  }

  #step(draft: Draft): void {
    for (const { id, localMeta } of [...(draft.lane(INTENT_LANE).outbox ?? [])]) {
      if ((localMeta as HubMeta | undefined)?.uncertain && this.#parts.session.shows(id)) draft.settle(id);
    }
    stampReady(draft, INTENT_LANE, { canOvertake, maxInFlight: 1, prepare: (entry) => this.#prepare(entry) });
  }

  /** Should the write fail, a notice was shown or a daemon started for nothing, which does no harm. */
  #prepare(entry: OutboxEntry): Preparation {
    const { hub, session } = this.#parts;
    const snapshot = session.current;
    if (!snapshot) return session.isGone ? this.#told(refusal(entry, { code: "thread-gone" })) : WAIT;
    const { uncertain } = hubMetaOf(entry);
    const fate = fateOf(entry, session, snapshot, uncertain);
    if (fate) return this.#told(fate);
    if (needsResume(snapshot)) {
      if (!this.#isResuming) void this.#resumeBeforeStamp(entry, uncertain);
      return WAIT;
    }
    const idFor = (messageId: string) => mutationIdFor(messageId, hub.runtime.uuid());
    const planned = uncertain ?? plan(entry, { snapshot, waiting: session.waiting }, idFor);
    if (!planned) return DONE;
    return "method" in planned ? { type: "send", command: planned } : this.#told(refusal(entry, planned));
  }

  #told<Ending extends Outcome>(outcome: Ending): Ending {
    const problem = outcome.type === "drop" && outcome.problem;
    if (problem) queueMicrotask(() => this.#parts.session.warn(problem));
    return outcome;
  }

  /** The method is chosen after the resume, since a saved thread hides its queue. */
  async #resumeBeforeStamp(entry: OutboxEntry, uncertain: Mutation | undefined): Promise<void> {
    this.#isResuming = true;
    const fate = await this.#resumeFor(entry, uncertain);
    if (fate) await this.#store(entry, fate);
    this.#isResuming = false;
    this.poke();
  }

  async #resumeFor(entry: OutboxEntry, uncertain: Mutation | undefined): Promise<Fate | undefined> {
    // A daemon that dies each time it starts must not be started for ever.
    if (!(await this.#setBack(entry))) return refusal(entry, { code: "agent-dead" }, { uncertain });
    try {
      if (!this.#courier.signal.aborted) await this.#parts.resume();
    } catch (error) {
      if (!(error instanceof UnansweredError)) return refusal(entry, hubProblem(error), { uncertain });
      this.#setbacks.delete(entry.id);
    }
    return undefined;
  }

  #deliverStamps(): void {
    for (const entry of this.#parts.outbox.stamps(INTENT_LANE)) {
      if (!this.#delivering.has(entry.stamp.seq)) void this.#deliver(entry);
    }
  }

  async #deliver(entry: StampedEntry): Promise<void> {
    const { seq } = entry.stamp;
    this.#delivering.add(seq);
    try {
      await this.#store(entry, await new Delivery(this.#courier, entry, seq < this.#firstOwnSeq).run());
    } catch (error) {
      if (!this.#courier.signal.aborted) throw error;
    }
    this.#delivering.delete(seq);
  }

  /** It keeps trying while the disk is full. Until then the entry stands as it was, which is safe. */
  async #store(entry: OutboxEntry, outcome: Outcome): Promise<void> {
    const { id } = entry;
    const { uncertain: _refused, ...localMeta } = hubMetaOf(entry);
    const apply = (draft: Draft) => {
      if (!draft.find(id)) return;
      if (outcome.type === "drop") draft.settle(id);
      else draft.unstamp(id, outcome.type === "hold" ? { held: true, localMeta: outcome.localMeta } : { localMeta });
    };
    if (this.#told(outcome).type !== "restamp") this.#setbacks.delete(id);
    for (let failures = 1; !this.#courier.signal.aborted; failures++) {
      try {
        return await this.#parts.outbox.transact(apply);
      } catch {
        await this.#courier.pause(failures);
      }
    }
  }

  async #setBack({ id }: OutboxEntry): Promise<boolean> {
    const earlier = this.#setbacks.get(id) ?? 0;
    if (earlier >= MAX_SETBACKS) return false;
    this.#setbacks.set(id, earlier + 1);
    if (earlier > 0) await this.#courier.pause(earlier);
    return true;
  }
}
