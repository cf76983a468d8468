/** Reads JSON whose shape is not known. */

export type Fields = Readonly<Record<string, unknown>>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const fieldsOf = (value: unknown): Fields => (isFields(value) ? value : {});

export const stringOf = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

/** The items of a list that `read` accepts. */
export function listOf<T>(value: unknown, read: (fields: Fields) => T | undefined): T[] {
  return Array.isArray(value) ? value.flatMap((item) => (isFields(item) ? (read(item) ?? []) : [])) : [];
}

/** Without those of `keys` that do not hold a string. */
export const withStrings = (fields: Fields, keys: readonly string[]): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([key, value]) => typeof value === "string" || !keys.includes(key)));
