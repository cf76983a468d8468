import { isRecord } from "../../statewire/wire/json.ts";

/** A deep copy as JSON, which also takes a value out of its statewire draft. */
export function plain<T>(value: T): T {
  return value === undefined ? value : JSON.parse(JSON.stringify(value));
}

function syncField(target: object, key: string | number, next: unknown): void {
  const fields = target as Record<string | number, unknown>;
  const current = Object.hasOwn(fields, key) ? fields[key] : undefined;
  if (Array.isArray(current) && Array.isArray(next)) syncArray(current, next);
  else if (isRecord(current) && isRecord(next)) syncRecord(current, next);
  else if (!Object.is(current, next)) fields[key] = next;
}

/** Makes `target` equal to `next` in place, with the fewest writes. A field set to `undefined` counts as absent. */
export function syncRecord(target: Record<string, unknown>, next: Record<string, unknown>): void {
  for (const key of Object.keys(target)) if (!Object.hasOwn(next, key) || next[key] === undefined) delete target[key];
  for (const [key, value] of Object.entries(next)) {
    if (value !== undefined && key !== "__proto__") syncField(target, key, value);
  }
}

/** Makes one item equal to `next` in place. An index past the end appends. */
export function syncIndex(target: unknown[], index: number, next: unknown): void {
  if (index < target.length) syncField(target, index, next);
  else target.push(next);
}

/** Makes `target` equal to `next` in place, item by item. */
export function syncArray(target: unknown[], next: unknown[]): void {
  if (target.length > next.length) target.splice(next.length);
  for (const [index, item] of next.entries()) syncIndex(target, index, item);
}
