import { diff } from "../wire/diff.ts";
import { appendOp, createDraft, type Draft } from "../wire/draft.ts";
import { isString, type Path, valueAt } from "../wire/json.ts";
import { applyOps, type Op } from "../wire/ops.ts";
import { type Encoded, encodeValue } from "../wire/value.ts";

export type DocumentInit<T> = {
  readonly protocol: string;
  readonly main?: boolean;
  readonly key?: readonly string[];
  readonly value: T;
};

export type Change = {
  readonly op: Op;
  /** The op's value as it will travel. */
  readonly encoded?: Encoded;
  /** It inserts into a string, not an array. */
  readonly isText: boolean;
};

const encodedOf = (op: Op) => (op.op === "remove" ? undefined : encodeValue(op.value, op.path));

const insertsText = (root: unknown, op: Op) => op.op === "add" && isString(valueAt(root, op.path.slice(0, -1)));

/** A JSON document that attaches replicate. Values given to it are kept, not copied: do not change them afterwards. */
export class HostDocument<T = unknown> {
  readonly protocol: string;
  readonly main: boolean;
  readonly key: readonly string[] | undefined;
  #value: unknown;
  /** Containers made since `value` was last read, which ops may change in place. */
  #unseen: WeakSet<object> | undefined;
  #draft: Draft<unknown> | undefined;
  readonly #listeners = new Set<(change: Change) => void>();

  constructor({ protocol, main = false, key, value }: DocumentInit<T>) {
    this.protocol = protocol;
    this.main = main;
    this.key = key;
    this.#value = value;
  }

  /** Immutable. Parts that did not change keep their identity. */
  get value(): T {
    this.#unseen = undefined;
    return this.#value as T;
  }

  /** A mutable face of the value: every change to it is recorded as an op. */
  get draft(): T {
    this.#draft ??= createDraft({ read: () => this.#value, write: (op) => this.#write(op) });
    return this.#draft.root as T;
  }

  /** Sends the difference, at a cost of what is not identical in the two. */
  set(next: T): void {
    const ops = this.#listeners.size > 0 || this.#draft ? diff(this.value, next) : [];
    const changes = ops.map((op) => ({ op, encoded: encodedOf(op), isText: insertsText(next, op) }));
    if (ops.length > 0) this.#draft?.follow({ op: "replace", path: [], value: next });
    this.#value = next;
    this.#unseen = undefined;
    for (const change of changes) this.#tell(change);
  }

  apply(ops: readonly Op[]): void {
    for (const op of ops) {
      this.#draft?.follow(op);
      this.#write(op);
    }
  }

  /** Appends to the string at `path`, at a cost of the suffix alone. */
  append(path: Path, suffix: string): void {
    if (suffix !== "") this.#write(appendOp(this.#value, path, suffix));
  }

  subscribe(listener: (change: Change) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  #write(op: Op): void {
    const encoded = encodedOf(op);
    this.#unseen ??= new WeakSet();
    this.#value = applyOps(this.#value, [op], this.#unseen);
    this.#tell({ op, encoded, isText: insertsText(this.#value, op) });
  }

  #tell(change: Change): void {
    for (const listener of this.#listeners) listener(change);
  }
}
