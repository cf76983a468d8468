import { claimsOf, keyName } from "../wire/documents.ts";
import type { HostDocument } from "./document.ts";
import type { Feeds, Reader } from "./feed.ts";
import { type Filter, isFilter } from "./filter.ts";

type ViewOwner = {
  filterFor(document: HostDocument): Filter | null;
  /** There is something to send. */
  changed(): void;
  filterFailed(error: unknown): void;
};

/** The documents that one attach sees, and the ops that it has not been sent yet. */
export class View implements Reader {
  readonly #feeds: Feeds;
  readonly #owner: ViewOwner;
  readonly #claims = new Map<string, HostDocument>();
  readonly #entering = new Set<HostDocument>();
  readonly #mounted = new Map<HostDocument, { readonly doc: number; leave(): void }>();
  readonly #freeNumbers: number[] = [];
  #ops: string[] = [];
  /** The numbers in use have changed since this was last cleared. */
  renumbered = true;

  /** `stale` are numbers that the client still holds from before the host slept. */
  constructor(feeds: Feeds, owner: ViewOwner, stale: readonly number[] = []) {
    this.#feeds = feeds;
    this.#owner = owner;
    for (const doc of stale) this.#unmount(doc);
  }

  get numbers(): number[] {
    return Array.from(this.#mounted.values(), ({ doc }) => doc);
  }

  find(protocol: string, key?: readonly string[]): HostDocument | undefined {
    return this.#claims.get(keyName({ protocol, key }));
  }

  include(document: HostDocument): void {
    if (this.#mounted.has(document) || this.#entering.has(document)) return;
    const claims = claimsOf(document);
    const taken = claims.find((claim) => this.#claims.has(claim));
    if (taken) throw new Error(`statewire: this attach already has a document as ${taken}`);
    for (const claim of claims) this.#claims.set(claim, document);
    this.#entering.add(document);
    this.#owner.changed();
  }

  exclude(document: HostDocument): void {
    const mount = this.#mounted.get(document);
    if (!mount && !this.#entering.delete(document)) return;
    for (const claim of claimsOf(document)) this.#claims.delete(claim);
    if (!mount) return;
    this.#mounted.delete(document);
    mount.leave();
    this.#freeNumbers.push(mount.doc);
    this.#unmount(mount.doc);
    this.#owner.changed();
  }

  take(ops: string): void {
    this.#ops.push(ops);
    this.#owner.changed();
  }

  filterFailed(error: unknown): void {
    this.#owner.filterFailed(error);
  }

  /** The waiting ops as JSON, separated by commas. The feeds must have been flushed just before. */
  drain(): string {
    if (this.#entering.size > 0) this.#mountEntering();
    const ops = this.#ops.join(",");
    this.#ops = [];
    return ops;
  }

  close(): void {
    for (const { leave } of this.#mounted.values()) leave();
    this.#mounted.clear();
    this.#entering.clear();
    this.#claims.clear();
  }

  #mountEntering(): void {
    for (const document of this.#entering) {
      const doc = this.#freeNumbers.pop() ?? this.#mounted.size;
      let joined: ReturnType<Feeds["join"]>;
      try {
        const filter = this.#owner.filterFor(document);
        if (filter !== null && !isFilter(filter)) throw new TypeError("statewire: a filter must come from readFilter");
        joined = this.#feeds.join(this, doc, document, filter);
      } catch (error) {
        this.filterFailed(error);
        return;
      }
      this.#mounted.set(document, { doc, leave: joined.leave });
      this.#ops.push(joined.feed.mountOp(doc));
    }
    this.#entering.clear();
    this.renumbered = true;
  }

  #unmount(doc: number): void {
    this.#ops.push(JSON.stringify({ op: "unmount", doc }));
    this.renumbered = true;
  }
}
