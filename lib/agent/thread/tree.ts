import type { Fork } from "../store.ts";

export const ROOT = 0;

/** The shape of a thread's tree, by `seq`. It costs memory and time for each fork, and none for each message. */
export class Tree {
  #headSeq: number;
  readonly #forks = new Map<number, Fork>();
  /** The messages that do not follow their parent directly, newest first. */
  #jumps: { readonly seq: number; readonly parentSeq: number }[] = [];
  readonly #parents = new Map<number, number>();

  constructor(headSeq: number, forks: readonly Fork[]) {
    this.#headSeq = headSeq;
    this.grow(headSeq, forks);
  }

  get headSeq(): number {
    return this.#headSeq;
  }

  grow(headSeq: number, forks: readonly Fork[]): void {
    this.#headSeq = headSeq;
    if (forks.length === 0) return;
    for (const fork of forks) {
      this.#forks.set(fork.parentSeq, fork);
      for (const { seq } of fork.children) if (seq !== fork.parentSeq + 1) this.#parents.set(seq, fork.parentSeq);
    }
    this.#jumps = [...this.#parents].map(([seq, parentSeq]) => ({ seq, parentSeq })).sort((a, b) => b.seq - a.seq);
  }

  forkAt(parentSeq: number): Fork | undefined {
    return this.#forks.get(parentSeq);
  }

  parentOf(seq: number): number {
    return this.#parents.get(seq) ?? seq - 1;
  }

  childrenOf(seq: number): number[] {
    const fork = this.#forks.get(seq);
    if (fork) return fork.children.map((child) => child.seq);
    return seq < this.#headSeq && this.parentOf(seq + 1) === seq ? [seq + 1] : [];
  }

  /** Whether it is the head or one of its ancestors. */
  isActive(seq: number): boolean {
    let ancestor = this.#headSeq;
    for (const jump of this.#jumps) {
      if (jump.seq <= seq) break;
      if (jump.seq <= ancestor) ancestor = jump.parentSeq;
    }
    return seq <= ancestor;
  }

  /** Up to `count` messages that end with `seq`, oldest first. */
  upTo(seq: number, count: number): number[] {
    const chain: number[] = [];
    for (let at = seq; at !== ROOT && chain.length < count; at = this.parentOf(at)) chain.push(at);
    return chain.reverse();
  }

  /** Up to `count` messages below `seq`: toward the head where it lies that way, else by the newest child. */
  below(seq: number, count: number): number[] {
    const chain: number[] = [];
    while (chain.length < count) {
      const children = this.childrenOf(chain.at(-1) ?? seq);
      const next = (children.length > 1 && children.find((child) => this.isActive(child))) || children.at(-1);
      if (next === undefined) break;
      chain.push(next);
    }
    return chain;
  }
}
