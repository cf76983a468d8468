import type { Message } from "../../model/message.ts";
import { ProblemError } from "../../model/problem.ts";
import type { AgentStore, Fork } from "../store.ts";
import { ROOT, Tree } from "./tree.ts";

const CACHED_MESSAGES = 4096;
const HISTORY_PAGE = 64;

export type Stretch = {
  readonly messages: readonly Message[];
  /** For each of `messages`: every id with its parent. */
  readonly siblings: readonly (readonly string[])[];
  readonly more: { readonly before: boolean; readonly after: boolean };
};

/** Reads a thread's messages, from storage as they are needed. Only the head ever changes, so it is always held. */
export class Transcript {
  readonly tree: Tree;
  readonly #threadId: string;
  readonly #store: AgentStore;
  readonly #cache = new Map<number, Message>();
  #head: Message | undefined;

  constructor(store: AgentStore, threadId: string, head: Message | undefined, forks: readonly Fork[]) {
    this.#store = store;
    this.#threadId = threadId;
    this.#head = head;
    this.tree = new Tree(head?.seq ?? ROOT, forks);
  }

  get head(): Message | undefined {
    return this.#head;
  }

  /** Takes in a changed head, and new messages. */
  put(messages: readonly Message[], forks: readonly Fork[] = []): void {
    for (const message of messages) {
      if (this.#head && this.#head.seq !== message.seq) this.#remember(this.#head);
      this.#head = message;
    }
    this.tree.grow(this.#head?.seq ?? ROOT, forks);
  }

  async seqOf(id: string): Promise<number | undefined> {
    return id === this.#head?.id ? this.#head.seq : this.#store.seqOf(this.#threadId, id);
  }

  async at(seq: number): Promise<Message> {
    const [message] = await this.#read([seq]);
    return message as Message;
  }

  /** `before` messages that end with `seq`, and `after` more below it. */
  async stretch(seq: number, before: number, after: number): Promise<Stretch> {
    const { tree } = this;
    const above = tree.upTo(seq, before);
    const below = tree.below(seq, after);
    const chain = [...above, ...below];
    const forks = chain.map((each) => tree.forkAt(tree.parentOf(each)));
    const more = {
      before: (above[0] === undefined ? seq : tree.parentOf(above[0])) !== ROOT,
      after: tree.childrenOf(below.at(-1) ?? seq).length > 0,
    };
    const messages = await this.#read(chain);
    const siblings = messages.map(({ id }, index) => forks[index]?.children.map((child) => child.id) ?? [id]);
    return { messages, siblings, more };
  }

  /** Newest first. */
  async *above(seq: number): AsyncGenerator<Message> {
    for (let from = this.tree.parentOf(seq); from !== ROOT;) {
      const page = this.tree.upTo(from, HISTORY_PAGE);
      yield* (await this.#read(page)).reverse();
      from = this.tree.parentOf(page[0] as number);
    }
  }

  async childrenOf(seq: number): Promise<Fork["children"]> {
    return this.tree.forkAt(seq)?.children ?? this.#read(this.tree.childrenOf(seq));
  }

  /** `seqs` rise, so each unbroken run of missing rows is one read. */
  async #read(seqs: readonly number[]): Promise<Message[]> {
    const found = new Map<number, Message>();
    const ranges: { from: number; to: number }[] = [];
    for (const seq of seqs) {
      const held = this.#held(seq);
      const last = ranges.at(-1);
      if (held) found.set(seq, held);
      else if (last?.to === seq - 1) last.to = seq;
      else ranges.push({ from: seq, to: seq });
    }
    const rows = await Promise.all(ranges.map(({ from, to }) => this.#store.messages(this.#threadId, from, to)));
    for (const row of rows.flat()) {
      found.set(row.seq, row);
      this.#remember(row);
    }
    return seqs.map((seq) => {
      const message = this.#held(seq) ?? found.get(seq);
      if (!message) throw new ProblemError("storage-corrupt", `message ${seq} of the thread is missing`);
      return message;
    });
  }

  #held(seq: number): Message | undefined {
    return seq === this.#head?.seq ? this.#head : this.#cache.get(seq);
  }

  #remember(message: Message): void {
    if (this.#cache.size >= CACHED_MESSAGES) this.#cache.clear();
    this.#cache.set(message.seq, message);
  }
}
