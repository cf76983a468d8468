import type { Runtime } from "../../io/runtime.ts";
import type { Message, UserMessage } from "../../model/message.ts";
import type { Problem } from "../../model/problem.ts";
import type { InputRequest, RunState } from "../../model/run.ts";
import type { ThreadSettings } from "../../model/thread.ts";
import type { Fork, ThreadRecord } from "../store.ts";
import { closeText, isOpenReply, sealed } from "./reply.ts";
import type { Transcript } from "./transcript.ts";
import { ROOT } from "./tree.ts";

/** What a client that knows no problem codes shows when a problem has no detail. */
const NO_DETAIL = "The reply was interrupted.";

/** A thread's next state: everything that one commit changes. These are the only transitions of a run. */
export class Draft {
  run: RunState | undefined;
  settings: ThreadSettings;
  readonly transcript: Transcript;
  /** By `seq`, rising. */
  readonly messages = new Map<number, Message>();
  readonly forks: Fork[] = [];
  /** Set when a turn starts after the commit: the answers that it resumes with. */
  starts: readonly InputRequest[] | undefined;
  readonly #runtime: Runtime;
  readonly #endTurn: () => void;

  /** `endTurn` silences the live turn at once, so call nothing that can refuse after a transition that ends it. */
  constructor(from: Omit<ThreadRecord, "headSeq">, transcript: Transcript, runtime: Runtime, endTurn: () => void) {
    this.run = from.run;
    this.settings = from.settings;
    this.transcript = transcript;
    this.#runtime = runtime;
    this.#endTurn = endTurn;
  }

  get head(): Message | undefined {
    return [...this.messages.values()].at(-1) ?? this.transcript.head;
  }

  get record(): ThreadRecord {
    return { headSeq: this.head?.seq ?? ROOT, settings: this.settings, ...(this.run && { run: this.run }) };
  }

  put(message: Message): void {
    this.messages.set(message.seq, message);
  }

  /** Ends the open reply, if there is one. */
  seal(status: NonNullable<Message["status"]>, error?: string): void {
    this.#endTurn();
    const { head } = this;
    if (isOpenReply(head)) this.put(sealed(head, status, error));
  }

  /** Adds the messages to the tree, below `parentSeq` or else the head, and starts a reply to them. */
  async dispatch(run: RunState, messages: readonly UserMessage[], parentSeq?: number): Promise<void> {
    this.seal("interrupted");
    let below = parentSeq;
    for (const { parentId, ...message } of messages) {
      await this.#add(message, below ?? (await this.#seqOf(parentId)));
      below = undefined;
    }
    await this.#add({ id: this.#runtime.uuid(), role: "assistant", parts: [] }, below);
    this.#start(run, []);
  }

  /** Dispatches all the steers, or else the first of the queue, or else ends the run. */
  async advance(run: RunState): Promise<void> {
    if (run.steerQueue.length > 0) await this.dispatch({ ...run, steerQueue: [] }, run.steerQueue);
    else if (run.queue.length > 0) await this.dispatch({ ...run, queue: run.queue.slice(1) }, run.queue.slice(0, 1));
    else this.run = undefined;
  }

  /** A reply that got somewhere stays as it is, marked, and another goes on below it. An empty one starts over. */
  async carryOn(run: RunState): Promise<void> {
    const { head } = this;
    if (head?.role !== "assistant" || head.parts.length > 0) return this.dispatch(run, []);
    this.put({ id: head.id, parentId: head.parentId, seq: head.seq, role: head.role, parts: [] });
    this.#start(run, []);
  }

  /** The agent has ended its turn. A steer that is waiting overtakes what it asks. */
  async finish(inputRequests: readonly InputRequest[]): Promise<void> {
    const { head, run } = this;
    if (!head || !run) throw new Error("A turn ended outside a run.");
    if (inputRequests.length === 0 || run.steerQueue.length > 0) {
      this.seal("completed");
      return this.advance(run);
    }
    this.#endTurn();
    this.put({ ...head, parts: head.parts.map(closeText) });
    this.run = { ...run, status: "input-required", inputRequests };
  }

  resume(run: RunState, answers: readonly InputRequest[]): void {
    this.#start(run, answers);
  }

  stop(run: RunState): void {
    this.seal("interrupted");
    this.run = { ...run, status: "stopped" };
  }

  fail(run: RunState, { code, detail }: Problem): void {
    const message = detail ?? (code === "interrupted" ? NO_DETAIL : code);
    if (code === "interrupted") this.seal("interrupted");
    else this.seal("failed", message);
    const { inputRequests: _, ...rest } = run;
    this.run = { ...rest, status: "error", error: { message, code } };
  }

  #start({ runId, epoch, queue, steerQueue }: RunState, answers: readonly InputRequest[]): void {
    this.run = { runId, epoch: epoch + 1, status: "running", queue, steerQueue };
    this.starts = answers;
  }

  async #seqOf(id: string | null | undefined): Promise<number | undefined> {
    if (id === undefined) return undefined;
    return id === null ? ROOT : this.transcript.seqOf(id);
  }

  async #add(content: Omit<Message, "seq" | "parentId">, below: number | undefined): Promise<void> {
    const { head, transcript } = this;
    const headSeq = head?.seq ?? ROOT;
    const parentSeq = below ?? headSeq;
    const parent = parentSeq === headSeq ? head : parentSeq === ROOT ? undefined : await transcript.at(parentSeq);
    const message = { ...content, parentId: parent?.id ?? null, seq: headSeq + 1 };
    if (parentSeq !== headSeq) {
      const children = [...(await this.#childrenOf(parentSeq, parent)), message].map(({ seq, id }) => ({ seq, id }));
      this.forks.push({ parentSeq, children });
    }
    this.put(message);
  }

  async #childrenOf(seq: number, parent: Message | undefined): Promise<Fork["children"]> {
    const added = [...this.messages.values()].filter(
      (message) => message.seq > this.transcript.tree.headSeq && message.parentId === (parent?.id ?? null),
    );
    return [...(await this.transcript.childrenOf(seq)), ...added];
  }
}
