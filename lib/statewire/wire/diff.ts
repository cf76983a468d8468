import { childOf, isRecord, isString, isUnsafeKey, type Path } from "./json.ts";
import { applyOps, type Op } from "./ops.ts";
import { growthOf } from "./text.ts";

/**
 * The ops that turn `before` into `after`. Identical parts are not visited, a string that grew is an append, and
 * rows with a string `id` are matched by it. A key set to `undefined` counts as absent.
 */
export function diff(before: unknown, after: unknown): Op[] {
  const ops: Op[] = [];
  diffValues(before, after, [], ops);
  return ops;
}

/** A value equal to `after`, in which every part that equals its counterpart in `before` is that counterpart. */
export function share<T>(before: unknown, after: T): T {
  return applyOps(before, diff(before, after)) as T;
}

function diffValues(before: unknown, after: unknown, path: Path, ops: Op[]): void {
  if (Object.is(before, after)) return;
  if (Array.isArray(before) && Array.isArray(after)) diffArrays(before, after, path, ops);
  else if (isRecord(before) && isRecord(after)) diffRecords(before, after, path, ops);
  else if (!(before instanceof Date && after instanceof Date && before.getTime() === after.getTime())) {
    const growth = isString(before) && isString(after) && growthOf(before, after);
    if (growth) ops.push({ op: "add", path: [...path, growth.position], value: growth.suffix });
    else ops.push({ op: "replace", path, value: after });
  }
}

function diffRecords(before: Record<string, unknown>, after: Record<string, unknown>, path: Path, ops: Op[]): void {
  for (const key of Object.keys(before)) {
    if (before[key] === undefined || childOf(after, key) !== undefined || isUnsafeKey(key, path.at(-1))) continue;
    ops.push({ op: "remove", path: [...path, key] });
  }
  for (const key of Object.keys(after)) {
    const old = childOf(before, key);
    if (after[key] === undefined || after[key] === old || isUnsafeKey(key, path.at(-1))) continue;
    diffValues(old, after[key], [...path, key], ops);
  }
}

function diffArrays(before: readonly unknown[], after: readonly unknown[], path: Path, ops: Op[]): void {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (head + tail < shorter && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
  const olds = before.slice(head, before.length - tail);
  const news = after.slice(head, after.length - tail);

  const sources = matchById(olds, news) ?? news.map((_, index) => (index < olds.length ? index : -1));
  const kept = longestRisingRun(sources);
  if (head + tail + kept.size === 0 && olds.length > 1 && sources.every((source) => source < 0)) {
    ops.push({ op: "replace", path, value: after });
    return;
  }
  for (let index = olds.length - 1; index >= 0; index--) {
    if (!kept.has(index)) ops.push({ op: "remove", path: [...path, head + index] });
  }
  sources.forEach((source, index) => {
    const [old, item] = [olds[source], news[index]];
    if (!kept.has(source)) ops.push({ op: "add", path: [...path, head + index], value: old ? share(old, item) : item });
    else if (old !== item) diffValues(old, item, [...path, head + index], ops);
  });
}

/** For each new row the position of the old row with its id, or -1; `undefined` unless every item is a row. */
function matchById(olds: readonly unknown[], news: readonly unknown[]): number[] | undefined {
  const isRow = (item: unknown): item is { id: string } => isString((item as { id?: unknown } | null)?.id);
  if (!olds.every(isRow) || !news.every(isRow)) return undefined;
  const positions = new Map<string, number>();
  olds.forEach(({ id }, index) => void positions.set(id, index));
  return news.map(({ id }) => {
    const position = positions.get(id) ?? -1;
    positions.delete(id);
    return position;
  });
}

/** The most old positions that are still in order, and so need not move. */
function longestRisingRun(sources: readonly number[]): Set<number> {
  type Link = { readonly source: number; readonly previous: Link | undefined };
  const ends: Link[] = [];
  for (const source of sources) {
    if (source < 0) continue;
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] as Link).source < source) low = middle + 1;
      else high = middle;
    }
    ends[low] = { source, previous: ends[low - 1] };
  }
  const run = new Set<number>();
  for (let link = ends.at(-1); link; link = link.previous) run.add(link.source);
  return run;
}
