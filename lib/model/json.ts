import { LIMITS } from "./limits.ts";

function carriable(value: unknown, levels: number): unknown {
  if (Number.isInteger(value) && !Number.isSafeInteger(value)) return String(value);
  if (typeof value !== "object" || value === null) return value;
  if (levels === 0) throw new RangeError("The JSON is nested too deep.");
  if (Array.isArray(value)) return value.map((item) => carriable(item, levels - 1));
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, carriable(field, levels - 1)]));
}

/**
 * Parses JSON that is to be put in a document, whose wire refuses deep nesting and any integer that a double does
 * not hold exactly. Such an integer becomes a string, and too many levels throw.
 */
export const parseJson = (json: string, levels: number = LIMITS.jsonDepth): unknown =>
  carriable(JSON.parse(json), levels);
