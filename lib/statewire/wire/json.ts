import { check, ProtocolError } from "./protocol-error.ts";

/** Strings address object keys, and integers address positions in arrays and strings. */
export type Path = readonly (string | number)[];

export function isRecord(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;

export const isString = (value: unknown): value is string => typeof value === "string";

export const isPath = (value: unknown): value is Path =>
  Array.isArray(value) && value.every((segment) => isString(segment) || isCount(segment));

export const isUnsafeKey = (key: unknown, parentKey: unknown): boolean =>
  key === "__proto__" || (key === "prototype" && parentKey === "constructor");

export const reachesPrototype = (path: Path): boolean => path.some((key, index) => isUnsafeKey(key, path[index - 1]));

/** An object's own value or an array's item; nothing inherited. */
export function childOf(parent: unknown, key: string | number): unknown {
  if (typeof key === "number") return Array.isArray(parent) ? parent[key] : undefined;
  return isRecord(parent) && Object.hasOwn(parent, key) ? parent[key] : undefined;
}

export const valueAt = (root: unknown, path: Path): unknown => path.reduce(childOf, root);

export function parseObject(text: string, what: string): Record<string, unknown> {
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch (cause) {
    throw new ProtocolError(`${what} is not JSON`, { cause });
  }
  check(isRecord(parsed), `${what} is not an object`);
  return parsed;
}
