import { childOf, isPath, isRecord, isString, isUnsafeKey, type Path, valueAt } from "./json.ts";
import { MAX_VALUE_DEPTH } from "./limits.ts";
import { check } from "./protocol-error.ts";

/** Flags the strings of a value that stand for something else. */
export type Meta = readonly { readonly path: Path; readonly type: string }[];
export type Encoded<T = unknown> = { readonly value: T; readonly meta?: Meta };

const isUnsafeInteger = (value: number) => Number.isInteger(value) && !Number.isSafeInteger(value);

/**
 * A copy of `input` as plain JSON, with its dates flagged. Throws a `TypeError` that names the path, below `at`, of
 * what has no JSON.
 */
export function encodeValue(input: readonly unknown[]): Encoded<unknown[]>;
export function encodeValue(input: unknown, at?: Path): Encoded;
export function encodeValue(input: unknown, at: Path = []): Encoded {
  const meta: Meta[number][] = [];
  const path: (string | number)[] = [];
  const ancestors: object[] = [];

  const refuse = (what: string): never => {
    throw new TypeError(`statewire: cannot send ${what} at ${JSON.stringify([...at, ...path])}`);
  };

  const child = (key: string | number, value: unknown) => {
    path.push(key);
    const encoded = encode(value);
    path.pop();
    return encoded;
  };

  const container = (value: object) => {
    if (Array.isArray(value)) {
      const items: unknown[] = [];
      for (let index = 0; index < value.length; index++) items.push(child(index, value[index]));
      return items;
    }
    if (!isRecord(value)) return refuse("a class instance");
    const fields: Record<string, unknown> = {};
    for (const key of Object.keys(value)) {
      if (value[key] !== undefined && key !== "__proto__") fields[key.toWellFormed()] = child(key, value[key]);
    }
    return fields;
  };

  const encode = (value: unknown): unknown => {
    if (typeof value === "string") return value.toWellFormed();
    if (typeof value === "boolean") return value;
    if (value === undefined || value === null) return null;
    if (typeof value === "number") {
      if (isUnsafeInteger(value)) refuse("an integer beyond the safe range");
      return Number.isFinite(value) ? value : null;
    }
    if (typeof value !== "object") return refuse(`a ${typeof value}`);
    if (value instanceof Date) {
      if (Number.isNaN(value.getTime())) refuse("an invalid date");
      meta.push({ path: [...path], type: "date" });
      return value.toISOString();
    }
    if (ancestors.includes(value)) refuse("a cycle");
    if (ancestors.push(value) > MAX_VALUE_DEPTH) refuse("a value nested this deep");
    const encoded = container(value);
    ancestors.pop();
    return encoded;
  };

  const value = encode(input);
  return meta.length > 0 ? { value, meta } : { value };
}

function clean(value: unknown, ownKey: unknown, depth: number): unknown {
  if (typeof value === "number") return Number.isFinite(value) && !isUnsafeInteger(value) ? value : null;
  if (typeof value !== "object" || value === null) return value;
  check(depth < MAX_VALUE_DEPTH, `a value is nested deeper than ${MAX_VALUE_DEPTH}`);
  if (Array.isArray(value)) return value.map((item, index) => clean(item, index, depth + 1));
  const fields: Record<string, unknown> = {};
  for (const key of Object.keys(value)) {
    if (!isUnsafeKey(key, ownKey)) fields[key] = clean((value as typeof fields)[key], key, depth + 1);
  }
  return fields;
}

type DecodeOptions = {
  /** The key under which the value will be placed. */
  readonly parentKey?: string | number;
  /** A client skips the types that it does not know, and a host refuses them. */
  readonly refuseUnknownTypes?: boolean;
};

/** A copy of received JSON that is safe to keep, with its dates revived. Throws a `ProtocolError`. */
export function decodeValue(json: unknown, meta?: unknown, options: DecodeOptions = {}): unknown {
  const root = { value: clean(json, options.parentKey, 0) };
  if (meta === undefined || meta === null) return root.value;
  check(Array.isArray(meta), "meta is not an array");
  for (const flag of meta) {
    check(isRecord(flag) && isPath(flag.path) && isString(flag.type), "a meta entry needs a path and a type");
    if (flag.type !== "date") {
      check(!options.refuseUnknownTypes, `unknown meta type ${JSON.stringify(flag.type)}`);
      continue;
    }
    const path = ["value", ...flag.path];
    const key = path.pop() as string | number;
    const parent = valueAt(root, path);
    const text = childOf(parent, key);
    // Cleaning may have removed what the flag points at.
    if (text === undefined && isString(valueAt(json, flag.path))) continue;
    check(isString(text) && !Number.isNaN(Date.parse(text)), `no date at ${JSON.stringify(flag.path)}`);
    (parent as Record<string | number, unknown>)[key] = new Date(text);
  }
  return root.value;
}
