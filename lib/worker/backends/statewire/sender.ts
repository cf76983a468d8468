/**
 * Sends a thread's intents to a harness host, one at a time, so that a refusal cannot change their order. An entry
 * gets a new stamp only when it has certainly not run, or when the host would refuse it as a duplicate.
 */
import { dataUrlOf } from "../../../io/data-url.ts";
import { delay, type Runtime } from "../../../io/runtime.ts";
import { attachmentIdOf } from "../../../model/attachment.ts";
import { type Intent, intentOf, messageIn, messageOf, metaOf } from "../../../model/intent.ts";
import type { UserMessage } from "../../../model/message.ts";
import { type Problem, problemOf } from "../../../model/problem.ts";
import type { Capability, ThreadState } from "../../../model/thread.ts";
import type { OutboxEntry, StampedEntry } from "../../../outbox/entry.ts";
import type { Command, SendFailure } from "../../../outbox/record.ts";
import type { Preparation } from "../../../outbox/stamping.ts";
import type { Decision, Outcome, Sender } from "../../../statewire/client/sender.ts";
import { commandFor } from "./dialect.ts";
import { problemFor, reasonOf } from "./link.ts";
import type { Lessons, Snapshot } from "./snapshot.ts";

const SETTLE = { type: "settle" } as const;
const RETRY = { type: "retry" } as const;

/** Refusals of a moment: the run or the head moved on after the stamp, or the host could not write. */
const PASSING = new Set(["wrong-anchor", "wrong-state", "unknown-id", "unknown-anchor", "not-adjacent", "unavailable"]);
const MAX_SETBACKS = 6;
const FIRST_PAUSE_MS = 100;

const SEND_METHODS = new Set(["run/send", "run/enqueue", "run/steer"]);

const NEEDED: Partial<Record<Intent["method"], readonly Capability[]>> = {
  "run/edit": ["edit"],
  "run/continue": ["continue"],
  "run/reload": ["reload"],
  "run/send": ["images", "text-files", "other-files"],
};

export type SenderParts = {
  readonly runtime: Runtime;
  readonly snapshot: Snapshot;
  readonly lessons: Lessons;
  /** The host shares the outbox's disk, so a gap in its numbers is a refusal that it could not store, and no loss. */
  readonly isLocal: boolean;
  attachment(id: string): Promise<Blob>;
  /** Whether the documents at hand have that message. */
  shows(id: string): boolean;
  /** Whether the thread has it, asking the host if need be. Rejects once `signal` has ended. */
  holds(id: string, signal: AbortSignal): Promise<boolean>;
  /** Resolves once the thread's messages have come, which on a link's first attach is after its hello. */
  shown(signal: AbortSignal): Promise<void>;
};

const queued = ({ runs: [run] }: ThreadState) => (run ? run.queue.length + run.steerQueue.length : 0);

export class HarnessSender implements Sender {
  readonly maxInFlight = 1;
  readonly #parts: SenderParts;
  /** What has befallen the entries that are still being tried. */
  readonly #tries = new Map<string, { setbacks: number; hasStopped?: true; fullAt?: number }>();

  constructor(parts: SenderParts) {
    this.#parts = parts;
  }

  prepare(entry: OutboxEntry): Preparation {
    const { runtime, snapshot, lessons, shows } = this.#parts;
    const state = snapshot.state.get();
    const { hasStopped = false, fullAt = Number.POSITIVE_INFINITY } = this.#tries.get(entry.id) ?? {};
    if (!state || queued(state) >= fullAt) return { type: "wait" };
    // Upstream's host would take a known id for an edit.
    if (messageIn(entry) && shows(entry.id)) return { type: "drop" };
    const hasRunSend = lessons.hasRunSend ?? snapshot.isOurs;
    const command = commandFor(intentOf(entry), { state, hasRunSend, hasStopped, newRunId: runtime.uuid() });
    if (command) return { type: "send", command };
    // The words of a message that is taken back are in the composer, so the user must hear that it ran after all.
    const intent = intentOf(entry);
    const isTooLate = intent.method === "run/dequeue" && shows(intent.params[0].messageId);
    return isTooLate ? { type: "hold", localMeta: { problem: { code: "already-sending" } } } : { type: "drop" };
  }

  expand(command: Command): Command | Promise<Command> {
    const message = messageOf(command as Intent);
    const hasFiles = message?.parts.some(({ type }) => type === "file");
    return message && hasFiles ? this.#withBytes(command, message) : command;
  }

  async decide(entry: StampedEntry, outcome: Outcome, signal: AbortSignal): Promise<Decision> {
    const decision = await this.#decide(entry, outcome, signal);
    // Otherwise a view would have the message neither in its outbox nor in its thread, for one round trip.
    if (decision.type === "settle" && this.#parts.snapshot.isOurs) await this.#parts.shown(signal);
    if (decision.type !== "retry") this.#tries.delete(entry.id);
    return decision;
  }

  async #withBytes(command: Command, message: UserMessage): Promise<Command> {
    const parts = message.parts.map(async (part) => {
      const id = part.type === "file" && attachmentIdOf(part.url);
      return id ? { ...part, url: await dataUrlOf(await this.#parts.attachment(id)) } : part;
    });
    const params = { ...(command.params[0] as object), message: { ...message, parts: await Promise.all(parts) } };
    return { method: command.method, params: [params] };
  }

  #triesOf({ id }: OutboxEntry) {
    const tries = this.#tries.get(id) ?? { setbacks: 0 };
    this.#tries.set(id, tries);
    return tries;
  }

  async #decide(entry: StampedEntry, outcome: Outcome, signal: AbortSignal): Promise<Decision> {
    const { snapshot, shows } = this.#parts;
    const isMessage = messageIn(entry) !== undefined;
    if (outcome.type === "unconfirmed") return isMessage && shows(entry.id) ? SETTLE : RETRY;
    if (entry.stamp.wire.method === "run/stop" && entry.command.method === "run/send") {
      this.#triesOf(entry).hasStopped = true;
      return RETRY;
    }
    if (outcome.type === "result") {
      snapshot.tell(undefined);
      return SETTLE;
    }
    if (outcome.type === "unsendable") {
      const { error } = outcome;
      return this.#giveUp(entry, error instanceof RangeError ? { code: "message-too-large" } : problemOf(error));
    }
    const { failure } = outcome;
    if (failure.fate === "rejected" && reasonOf(failure) !== "duplicate-id")
      return this.#refused(entry, failure, signal);
    if (isMessage) return this.#uncertain(entry, failure, signal);
    // Settings can be set twice, and the first message must not run without them.
    return entry.command.method === "thread/create" ? this.#tryAgain(entry, failure, signal) : SETTLE;
  }

  async #uncertain(entry: StampedEntry, failure: SendFailure, signal: AbortSignal): Promise<Decision> {
    const { snapshot, holds, isLocal } = this.#parts;
    if (await holds(entry.id, signal)) return SETTLE;
    if (snapshot.isOurs && (isLocal || failure.fate !== "lost")) {
      // A duplicate that is nowhere was delivered and then taken back from the queue.
      return failure.fate === "rejected" ? SETTLE : this.#tryAgain(entry, failure, signal);
    }
    return this.#giveUp(entry, { code: "outcome-unknown" });
  }

  #refused(entry: StampedEntry, failure: SendFailure, signal: AbortSignal): Decision | Promise<Decision> {
    const { snapshot, lessons } = this.#parts;
    const reason = reasonOf(failure) ?? "";
    const { method } = entry.stamp.wire;
    const length = queued(snapshot.state.get() as ThreadState);
    if (reason === "queue-full" && length > 0) {
      this.#triesOf(entry).fullAt = length;
      return RETRY;
    }
    if (reason === "unknown-command" && SEND_METHODS.has(method)) {
      lessons.hasRunSend = method !== "run/send";
      return this.#tryAgain(entry, failure, signal);
    }
    if (PASSING.has(reason) || reason === "queue-full") return this.#tryAgain(entry, failure, signal);
    if (reason === "already-answered") return SETTLE;
    if (reason === "already-dispatched") return this.#giveUp(entry, { code: "already-sending" });
    // During a run it may be only `rewind-during-run` that is missing.
    if (reason === "capability-missing" && snapshot.state.get()?.status !== "running") {
      for (const capability of NEEDED[intentOf(entry).method] ?? []) lessons.missing.add(capability);
      snapshot.publish();
    }
    return this.#giveUp(entry, problemFor(failure));
  }

  async #tryAgain(entry: StampedEntry, failure: SendFailure, signal: AbortSignal): Promise<Decision> {
    const setbacks = ++this.#triesOf(entry).setbacks;
    if (setbacks > MAX_SETBACKS) return this.#giveUp(entry, problemFor(failure));
    if (setbacks > 1) await delay(this.#parts.runtime, FIRST_PAUSE_MS * 2 ** (setbacks - 2), signal);
    return RETRY;
  }

  /** Only a message can be held. Of anything else the user is told, and can ask again. */
  #giveUp(entry: StampedEntry, problem: Problem): Decision {
    const doubt = problem.code === "outcome-unknown" && { uncertain: entry.stamp.wire };
    if (messageIn(entry)) return { type: "hold", localMeta: { ...metaOf(entry), ...doubt, problem } };
    this.#parts.snapshot.tell(problem);
    return SETTLE;
  }
}
