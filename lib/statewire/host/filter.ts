import { isRecord, isString } from "../wire/json.ts";

/** In a filter's path, every key of an object and every item of an array. */
export const ANY: unique symbol = Symbol.for("statewire.any");

export type FilterPath = readonly (string | typeof ANY)[];
/** `null` sends `null` in the node's place. */
export type FilterInstruction =
  "keep" | null | { readonly pick: readonly string[] } | { readonly omit: readonly string[] };
/** Synchronous and pure. */
// biome-ignore lint/suspicious/noExplicitAny: a rule declares the type of the node that its path names.
export type FilterRule = (value: any) => FilterInstruction;
type Entry = { readonly path: FilterPath; readonly rule: FilterRule };
export type Filter = { readonly entries: readonly Entry[] };

const built = new WeakSet<Filter>();

const overlap = (a: FilterPath, b: FilterPath) =>
  a.length === b.length && a.every((segment, index) => segment === b[index] || segment === ANY || b[index] === ANY);

/** Builds a filter that hides parts of a document. Attaches that share one instance share its work. */
export function readFilter(entries: readonly Entry[]): Filter {
  const frozen = entries.map(({ path, rule }, index) => {
    if (!path.every((segment) => segment === ANY || (isString(segment) && segment !== ""))) {
      throw new TypeError("statewire: a filter path holds only non-empty strings and ANY");
    }
    if (typeof rule !== "function") throw new TypeError("statewire: a filter rule must be a function");
    if (entries.slice(0, index).some((earlier) => overlap(earlier.path, path))) {
      throw new TypeError("statewire: two filter entries can match the same node");
    }
    return Object.freeze({ path: Object.freeze([...path]), rule });
  });
  const filter = Object.freeze({ entries: Object.freeze(frozen) });
  built.add(filter);
  return filter;
}

export const isFilter = (value: unknown): value is Filter => built.has(value as Filter);

function obey(instruction: FilterInstruction, node: unknown): unknown {
  if (instruction === "keep") return node;
  if (instruction === null) return null;
  const picking = "pick" in instruction;
  const keys = picking ? instruction.pick : instruction.omit;
  if (!Array.isArray(keys) || !isRecord(node)) throw new TypeError("statewire: pick and omit need keys and an object");
  return Object.fromEntries(Object.entries(node).filter(([key]) => keys.includes(key) === picking));
}

export type Projection = {
  readonly input: unknown;
  readonly output: unknown;
  readonly children: ReadonlyMap<string, Projection>;
};

/** What the entries leave of `input`. Rules run again only on nodes that changed since `last`. */
export function project(entries: readonly Entry[], input: unknown, last?: Projection, depth = 0): Projection {
  if (last && last.input === input) return last;
  const rule = entries.find(({ path }) => path.length === depth)?.rule;
  const node = rule ? obey(rule(input), input) : input;
  const children = new Map<string, Projection>();
  const deeper = entries.filter(({ path }) => path.length > depth);

  const child = (key: string, value: unknown) => {
    const matching = deeper.filter(({ path }) => path[depth] === ANY || path[depth] === key);
    if (matching.length === 0 || value === undefined) return value;
    const projection = project(matching, value, last?.children.get(key), depth + 1);
    children.set(key, projection);
    return projection.output;
  };

  let output = node;
  if (deeper.length > 0 && Array.isArray(node)) output = node.map((item, index) => child(String(index), item));
  else if (deeper.length > 0 && isRecord(node)) {
    output = Object.fromEntries(Object.entries(node).map(([key, value]) => [key, child(key, value)]));
  }
  return { input, output, children };
}
