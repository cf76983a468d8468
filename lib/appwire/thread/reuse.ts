/** `next`, built of `previous` wherever the two are equal, so that what did not change keeps its identity. */
export function reuse<T>(previous: unknown, next: T): T {
  if (previous === next || !isObject(previous) || !isObject(next)) return next;
  const entries = Object.entries(next).flatMap(([key, value]) =>
    value === undefined ? [] : [[key, reuse(previous[key], value)] as const],
  );
  const isSame =
    Array.isArray(previous) === Array.isArray(next) &&
    entries.length === Object.values(previous).filter((value) => value !== undefined).length &&
    entries.every(([key, value]) => previous[key] === value);
  if (isSame) return previous as T;
  return (Array.isArray(next) ? entries.map(([, value]) => value) : Object.fromEntries(entries)) as T;
}

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;
