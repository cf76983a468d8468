import type { Path } from "../wire/json.ts";
import { codePointLength } from "../wire/text.ts";
import { encodeValue, type Meta } from "../wire/value.ts";
import { type Change, HostDocument } from "./document.ts";
import { type Filter, type Projection, project } from "./filter.ts";

/** An attach's end of a feed. */
export type Reader = {
  /** Ops as JSON, separated by commas. */
  take(ops: string): void;
  filterFailed(error: unknown): void;
};

type PendingOp = { op: string; path: Path; value?: unknown; meta?: Meta };

/** Closes an op's JSON, which is kept open so that attaches can number its document differently. */
const numbered = (open: string, doc: number) => (doc === 0 ? `${open}}` : `${open},"doc":${doc}}`);

const samePrefix = (a: Path, b: Path, length: number) =>
  a.length === b.length && a.every((segment, index) => index >= length || segment === b[index]);

/** One document through one filter. It gathers ops between flushes, and encodes them once for all its readers. */
class Feed {
  readonly readers = new Map<Reader, number>();
  readonly close: () => void;
  /** What readers see: the source, or its filtered copy. */
  readonly #shown: HostDocument;
  readonly #refilter: (() => void) | undefined;
  #pending: PendingOp[] = [];
  /** Where the last pending op's text ends, if it is an insertion into a string. */
  #textEnd: number | undefined;
  #mount: string | undefined;

  constructor(source: HostDocument, filter: Filter | null, changed: () => void) {
    if (!filter) {
      this.#shown = source;
      this.close = source.subscribe((change) => {
        if (this.#pending.length === 0) changed();
        this.#add(change);
      });
      return;
    }
    let projection: Projection = project(filter.entries, source.value);
    this.#shown = new HostDocument({ ...source, value: projection.output });
    this.#shown.subscribe((change) => this.#add(change));
    this.#refilter = () => {
      projection = project(filter.entries, source.value, projection);
      this.#shown.set(projection.output);
    };
    this.close = source.subscribe(changed);
  }

  /** Only right after `flush`, when no op is pending. */
  mountOp(doc: number): string {
    const { protocol, main, key, value } = this.#shown;
    this.#mount ??= JSON.stringify({
      op: "mount",
      protocol,
      main: main || undefined,
      key,
      ...encodeValue(value),
    }).slice(0, -1);
    return numbered(this.#mount, doc);
  }

  flush(): void {
    try {
      this.#refilter?.();
    } catch (error) {
      for (const reader of [...this.readers.keys()]) reader.filterFailed(error);
    }
    if (this.#pending.length === 0) return;
    const open = this.#pending.map((op) => JSON.stringify(op).slice(0, -1));
    this.#pending = [];
    this.#textEnd = undefined;
    const texts: string[] = [];
    for (const [reader, doc] of this.readers) {
      texts[doc] ??= open.map((op) => numbered(op, doc)).join(",");
      reader.take(texts[doc]);
    }
  }

  #add({ op: { op, path }, encoded, isText }: Change): void {
    this.#mount = undefined;
    const last = this.#pending.at(-1);
    const position = path.at(-1) as number;
    if (last && isText && position === this.#textEnd && samePrefix(last.path, path, path.length - 1)) {
      last.value = `${last.value}${encoded?.value}`;
    } else {
      if (op === "replace" && last?.op === op && samePrefix(last.path, path, path.length)) this.#pending.pop();
      this.#pending.push({ op, path, ...encoded });
    }
    this.#textEnd = isText ? position + codePointLength(encoded?.value as string) : undefined;
  }
}

/** A host's feeds. Each lives while it has a reader. */
export class Feeds {
  readonly #feeds = new Map<HostDocument, Map<Filter | null, Feed>>();
  readonly #changed = new Set<Feed>();
  readonly #schedule: () => void;

  constructor(schedule: () => void) {
    this.#schedule = schedule;
  }

  /** Throws what a filter's rule throws. */
  join(reader: Reader, doc: number, source: HostDocument, filter: Filter | null): { feed: Feed; leave(): void } {
    // The snapshot holds what is pending, so that must go out before the reader joins.
    this.#feeds.get(source)?.get(filter)?.flush();
    const byFilter = this.#feeds.get(source) ?? new Map<Filter | null, Feed>();
    const feed: Feed =
      byFilter.get(filter) ??
      new Feed(source, filter, () => {
        this.#changed.add(feed);
        this.#schedule();
      });
    this.#feeds.set(source, byFilter.set(filter, feed));
    feed.readers.set(reader, doc);
    const leave = () => {
      feed.readers.delete(reader);
      if (feed.readers.size > 0) return;
      feed.close();
      byFilter.delete(filter);
      if (byFilter.size === 0) this.#feeds.delete(source);
    };
    return { feed, leave };
  }

  flush(): void {
    for (const feed of this.#changed) {
      this.#changed.delete(feed);
      feed.flush();
    }
  }
}
