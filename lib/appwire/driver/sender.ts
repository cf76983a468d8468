import { backoffMs } from "../../io/backoff.ts";
import { delay } from "../../io/runtime.ts";
import { INTENT_LANE, isUrgent, messageOf } from "../../model/intent.ts";
import type { Problem } from "../../model/problem.ts";
import type { Draft } from "../../outbox/draft.ts";
import type { OutboxEntry, StampedEntry } from "../../outbox/entry.ts";
import type { Outbox } from "../../outbox/outbox.ts";
import { type Preparation, stampReady } from "../../outbox/stamping.ts";
import { hubProblem, UnansweredError } from "../error.ts";
import { mutationIdFor } from "../mutation-id.ts";
import { fromInput, toInput } from "../thread/input.ts";
import { instanceOf } from "../thread/summary.ts";
import type { Input, Receipt } from "../wire.ts";
import type { Hub } from "./hub.ts";
import { type HubMeta, intentOf, isMoot, type Mutation, metaOf, plan, RESOLVE_APPROVAL } from "./plan.ts";
import type { Session, Snapshot } from "./session.ts";
import { isDead, needsResume } from "./state.ts";
import { verdictOf } from "./verdict.ts";
import { laneOf } from "./waiting.ts";

export const PACE = { firstMs: 250, maxMs: 5000 };
/** How often a hub may answer without deciding before the user is asked. A lost socket does not count. */
const MAX_SETBACKS = 6;

export type SenderParts = {
  readonly hub: Hub;
  readonly outbox: Outbox;
  readonly session: Session;
  load(url: string): Promise<Blob>;
  /** Starts the thread's daemon, and has the thread read again. */
  resume(): Promise<void>;
  /** Whether the user's instance of the thread is still this one. */
  isInstance(id: string, snapshot: Snapshot): boolean;
};

/** What becomes of an entry that is not to be sent as things stand. */
type Fate = { readonly type: "drop" } | { readonly type: "hold"; readonly localMeta: HubMeta };

const DROP = { type: "drop" } as const;
const WAIT = { type: "wait" } as const;

/** Later messages pass one that is held, unless it may have arrived. */
function canOvertake(entry: OutboxEntry, ahead: OutboxEntry): boolean {
  return isUrgent(intentOf(entry)) || (ahead.state === "held" && !metaOf(ahead).uncertain);
}

/** Drains one thread's outbox. A stamp is sent unchanged until the hub has taken it or refused it for good. */
export class Sender {
  readonly #parts: SenderParts;
  readonly #signal: AbortSignal;
  readonly #delivering = new Set<number>();
  /** Stamps below this were made by an earlier sender, which may have sent them. */
  readonly #firstOwnSeq: number;
  readonly #setbacks = new Map<string, number>();
  #isResuming = false;
  #wakers: (() => void)[] = [];

  constructor(parts: SenderParts, signal: AbortSignal) {
    this.#parts = parts;
    this.#signal = signal;
    const { outbox } = parts;
    this.#firstOwnSeq = outbox.draft().lane(INTENT_LANE).nextSeq;
    outbox.drive((draft) => this.#step(draft), signal);
    const stop = outbox.subscribe(() => this.#deliverStamps());
    const end = () => {
      stop();
      this.#wake();
    };
    signal.addEventListener("abort", end, { once: true });
  }

  /** Called whenever the session or the connection has changed. */
  poke(): void {
    this.#wake();
    if (this.#parts.outbox.entries.length === 0 || this.#signal.aborted) return;
    this.#deliverStamps();
    this.#parts.outbox.flush().catch(() => this.#pause(MAX_SETBACKS).then(() => this.poke()));
  }

  #step(draft: Draft): void {
    for (const stored of [...(draft.lane(INTENT_LANE).outbox ?? [])]) {
      const { uncertain } = (stored.localMeta ?? {}) as HubMeta;
      if (uncertain && this.#parts.session.find(stored.id)) draft.settle(stored.id);
    }
    stampReady(draft, INTENT_LANE, { canOvertake, maxInFlight: 1, prepare: (entry) => this.#prepare(entry) });
  }

  #prepare(entry: OutboxEntry): Preparation {
    const { hub, session } = this.#parts;
    const snapshot = session.current;
    if (!snapshot) return session.isGone ? this.#refuse(entry, { code: "thread-gone" }) : WAIT;
    const { instanceId, uncertain } = metaOf(entry);
    const fate = this.#fateOf(entry, snapshot, instanceId, uncertain);
    if (fate) return fate;
    if (needsResume(snapshot)) {
      // Should this write fail, a daemon has started for nothing, which does no harm.
      void this.#resumeFor(entry);
      return WAIT;
    }
    const idFor = (messageId: string) => mutationIdFor(messageId, hub.runtime.uuid());
    const planned = uncertain ?? plan(entry, { snapshot, waiting: session.waiting }, idFor);
    if (!planned) return DROP;
    return "method" in planned ? { type: "send", command: planned } : this.#refuse(entry, planned);
  }

  #fateOf(entry: OutboxEntry, snapshot: Snapshot, instanceId?: string, uncertain?: Mutation): Fate | undefined {
    const { session, isInstance } = this.#parts;
    const intent = intentOf(entry);
    if (session.find(entry.id) || isMoot(intent, { snapshot, waiting: session.waiting })) return DROP;
    if (instanceId && !isInstance(instanceId, snapshot)) {
      return this.#refuse(entry, { code: "session-cleared" }, { instanceId: instanceOf(snapshot.thread) });
    }
    if (snapshot.thread.status.type === "restartRequired") {
      return this.#refuse(entry, { code: "agent-outdated" }, { uncertain });
    }
    if (!isDead(snapshot) || metaOf(entry).mayResume || intent.method === "run/continue") return undefined;
    return this.#refuse(entry, { code: "resume-needed" }, { mayResume: true, uncertain });
  }

  /** Only a message can be held. Of anything else the user is told, and can ask again. */
  #refuse(entry: OutboxEntry, problem: Problem, meta: HubMeta = {}): Fate {
    if (messageOf(intentOf(entry))) {
      return { type: "hold", localMeta: { instanceId: metaOf(entry).instanceId, ...meta, problem } };
    }
    if (problem.code !== "session-cleared") queueMicrotask(() => this.#parts.session.warn(problem));
    return DROP;
  }

  async #resumeFor(entry: OutboxEntry, uncertain = metaOf(entry).uncertain): Promise<void> {
    if (this.#isResuming) return;
    this.#isResuming = true;
    // A daemon that dies each time it starts must not be started for ever.
    const setbacks = this.#setBack(entry);
    try {
      if (setbacks > 1) await this.#pause(setbacks);
      if (setbacks > MAX_SETBACKS)
        await this.#conclude(entry, this.#refuse(entry, { code: "agent-dead" }, { uncertain }));
      else await this.#parts.resume();
    } catch (error) {
      if (error instanceof UnansweredError) this.#setbacks.delete(entry.id);
      else await this.#conclude(entry, this.#refuse(entry, hubProblem(error), { uncertain })).catch(() => {});
    }
    this.#isResuming = false;
    this.poke();
  }

  #deliverStamps(): void {
    for (const entry of this.#parts.outbox.stamps(INTENT_LANE)) {
      if (this.#delivering.has(entry.stamp.seq)) continue;
      this.#delivering.add(entry.stamp.seq);
      void this.#deliverUntilStored(entry);
    }
  }

  async #deliverUntilStored(entry: StampedEntry): Promise<void> {
    const { seq } = entry.stamp;
    let mayHaveArrived = seq < this.#firstOwnSeq || metaOf(entry).uncertain !== undefined;
    for (let failures = 1; !this.#signal.aborted; failures++) {
      try {
        await this.#deliver(entry, mayHaveArrived);
        break;
      } catch {
        // The outbox could not be written, so the stamp stands, and a replay will give the same answer.
        mayHaveArrived = true;
        await this.#pause(failures);
      }
    }
    this.#delivering.delete(seq);
  }

  async #deliver(entry: StampedEntry, wasSent: boolean): Promise<void> {
    const { hub, session, outbox } = this.#parts;
    const mutation = entry.stamp.wire as Mutation;
    const isMessage = messageOf(intentOf(entry)) !== undefined;
    // A user who releases an uncertain message has taken the risk that it is not sent again in vain.
    const isReleased = metaOf(entry).uncertain !== undefined;
    const holdUncertain = (detail?: string, uncertain = mutation) =>
      this.#conclude(entry, this.#refuse(entry, { code: "outcome-unknown", detail }, { uncertain }));
    let mayHaveArrived = wasSent;

    for (let attempt = 1; ; attempt++) {
      const snapshot = session.current ?? (await this.#nextSnapshot());
      if (this.#signal.aborted || !outbox.stamps(INTENT_LANE).some(({ stamp }) => stamp.seq === entry.stamp.seq))
        return;
      if (!snapshot) return this.#conclude(entry, this.#refuse(entry, { code: "thread-gone" }));
      const uncertain = mayHaveArrived ? mutation : undefined;
      const fate = this.#fateOf(entry, snapshot, mutation.params[0].expectedInstanceId, uncertain);
      if (fate) return this.#conclude(entry, fate);
      if (needsResume(snapshot)) {
        await (this.#isResuming ? this.#pause(attempt) : this.#resumeFor(entry, uncertain));
        continue;
      }

      const isReplayEarly =
        mayHaveArrived && isMessage && !isReleased && !snapshot.dialect.knowsMutations(snapshot.thread);
      let answer: { receipt?: Receipt; input?: readonly Input[] } | undefined;
      let verdict: ReturnType<typeof verdictOf> = { type: "unknown", problem: { code: "outcome-unknown" } };
      try {
        if (!isReplayEarly) answer = await this.#send(entry, mutation);
      } catch (error) {
        verdict = verdictOf(error, snapshot.dialect);
      }
      if (this.#signal.aborted) return;
      if (answer) {
        this.#show(entry, mutation, answer);
        return this.#conclude(entry, DROP);
      }

      if (verdict.type === "conflict" && mutation.method === RESOLVE_APPROVAL) {
        this.#show(entry, mutation, {});
        return this.#conclude(entry, DROP);
      }
      if (verdict.type === "unknown" && this.#setBack(entry) > MAX_SETBACKS)
        return holdUncertain(verdict.problem.detail);
      if (verdict.type === "paced" || verdict.type === "lost" || verdict.type === "unknown") {
        mayHaveArrived ||= verdict.type !== "paced";
        if (hub.dialect) await this.#pause(attempt);
        if (verdict.type !== "paced" && session.current) session.refresh();
        continue;
      }

      // The refusal may be of a thread that has been cleared, or has moved on.
      session.refresh();
      const fresh = await this.#nextSnapshot();
      const freshFate = fresh && this.#fateOf(entry, fresh, mutation.params[0].expectedInstanceId);
      if (freshFate) return this.#conclude(entry, freshFate);
      if (isMessage && mayHaveArrived && !isReleased && !verdict.isFinal) return holdUncertain(verdict.problem.detail);
      const setbacks = this.#setBack(entry);
      if (verdict.type === "refused" || setbacks > MAX_SETBACKS)
        return this.#conclude(entry, this.#refuse(entry, verdict.problem));
      if (setbacks > 1) await this.#pause(setbacks);
      if (this.#signal.aborted) return;
      const { uncertain: _refused, ...localMeta } = metaOf(entry);
      return outbox.transact((draft) => draft.unstamp(entry.id, { localMeta }));
    }
  }

  async #send(entry: OutboxEntry, { method, params: [params], meta }: Mutation) {
    const message = messageOf(intentOf(entry));
    const input = message ? await toInput(message, meta?.invocation, this.#parts.load) : params.input;
    if (this.#signal.aborted) throw new UnansweredError("closed");
    const { receipt } = await this.#parts.hub.request<{ receipt?: Receipt }>(method, { ...params, input });
    return { receipt, input };
  }

  /** Puts what the hub took into the thread's state, before its entry leaves the outbox. */
  #show(entry: OutboxEntry, mutation: Mutation, { receipt, input }: { receipt?: Receipt; input?: readonly Input[] }) {
    const { session } = this.#parts;
    const { escalationId } = mutation.params[0];
    const { queuedMessageId } = mutation.meta ?? {};
    if (escalationId)
      return session.confirm({ method: "evener/sandbox/escalation/resolved", params: { escalationId } });
    if (receipt?.projectionState === "removed") return session.withdraw(queuedMessageId ?? entry.id);
    // A replay that is already recorded lies in an older page.
    if (receipt?.projectionState === "reflected" && receipt.disposition === "replayed") return;
    const message = queuedMessageId ? session.waiting.find(queuedMessageId) : input && fromInput(entry.id, input);
    if (message) session.accept({ message, lane: laneOf(mutation.method), turnId: receipt?.turnId });
  }

  async #conclude({ id }: OutboxEntry, fate: Fate): Promise<void> {
    if (this.#signal.aborted) return;
    this.#setbacks.delete(id);
    await (fate.type === "drop" ? this.#parts.outbox.settle(id) : this.#parts.outbox.settleHeld(id, fate.localMeta));
  }

  #setBack({ id }: OutboxEntry): number {
    const count = (this.#setbacks.get(id) ?? 0) + 1;
    this.#setbacks.set(id, count);
    return count;
  }

  /** Absent if the thread is gone or the sender has ended. */
  async #nextSnapshot(): Promise<Snapshot | undefined> {
    const { session } = this.#parts;
    while (!session.current && !session.isGone && !this.#signal.aborted) {
      await new Promise<void>((resolve) => this.#wakers.push(resolve));
    }
    return session.current;
  }

  #wake(): void {
    for (const wake of this.#wakers.splice(0)) wake();
  }

  #pause(failures: number): Promise<void> {
    const { runtime } = this.#parts.hub;
    return delay(runtime, backoffMs(runtime, PACE, failures), this.#signal).catch(() => {});
  }
}
