/**
 * The wire counts string positions in code points. Reading any part of a string that was built with `+` makes the
 * engine copy all of it, so a long, growing string is never read: what is known of it is remembered instead.
 */

type Known = {
  readonly text: string;
  readonly points: number;
  /** `text` is `base + tail`. */
  readonly base: string;
  readonly tail: string;
  /** Somebody has asked for `tail`, and will next compare with `text`. */
  told: boolean;
};

const LONG_UNITS = 2048;
const MAX_KNOWN = 64;
/** How far a reader can be behind a text. Each hop in one process is paced, and so skips some steps. */
const KEPT_STEPS = 4;
const SURROGATE_PAIRS = /[\ud800-\udbff][\udc00-\udfff]/g;

/** By length, oldest first. A hit is the very same string, so comparing it costs nothing. */
const known = new Map<number, Known>();

function recall(text: string): Known | undefined {
  const entry = known.get(text.length);
  return entry?.text === text ? entry : undefined;
}

function remember(entry: Known): void {
  known.set(entry.text.length, entry);
  let oldest: Known | undefined = entry;
  for (let step = 0; oldest && step < KEPT_STEPS; step++) oldest = recall(oldest.base);
  if (oldest) known.delete(oldest.text.length);
  if (known.size > MAX_KNOWN) known.delete(known.keys().next().value as number);
}

/** The text starts with the second half of a pair, so it may merge with what it follows. */
export const startsMidPair = (text: string): boolean => (text.charCodeAt(0) & 0xfc00) === 0xdc00;

export function codePointLength(text: string): number {
  return recall(text)?.points ?? text.length - (text.match(SURROGATE_PAIRS)?.length ?? 0);
}

/** `text + suffix`, made so that `diff` and `applyOps` later pay only for the suffix. */
export function appendText(text: string, suffix: string): string {
  const grown = text + suffix;
  if (grown.length < LONG_UNITS || !suffix || startsMidPair(suffix)) return grown;
  // A replica in its host's process gets the host's string. An equal one would have to be read to be recognised.
  const twin = known.get(grown.length);
  if (twin?.tail === suffix && twin.base === text) return twin.text;

  const points = codePointLength(text) + codePointLength(suffix);
  const last = recall(text);
  const untold = last?.told === false;
  if (untold) known.delete(text.length);
  const growth = untold ? { base: last.base, tail: last.tail + suffix } : { base: text, tail: suffix };
  remember({ text: grown, points, ...growth, told: false });
  return grown;
}

/** Inserts at a code-point position; `undefined` if that is past the end. */
export function insertText(text: string, position: number, inserted: string): string | undefined {
  const points = codePointLength(text);
  if (position > points) return undefined;
  if (position === points) return appendText(text, inserted);
  let units = 0;
  for (let point = 0; point < position; point++) units += (text.codePointAt(units) as number) > 0xffff ? 2 : 1;
  return text.slice(0, units) + inserted + text.slice(units);
}

/** What was appended to `before` to give `after`, and at which position; `undefined` if it was not an append. */
export function growthOf(before: string, after: string): { position: number; suffix: string } | undefined {
  if (after.length <= before.length) return undefined;
  const entry = recall(after);
  if (entry) entry.told = true;
  for (let step = entry, tails = ""; entry && step; step = recall(step.base)) {
    tails = step.tail + tails;
    if (step.base === before) return { position: entry.points - codePointLength(tails), suffix: tails };
  }

  const suffix = after.slice(before.length);
  if (after.slice(0, before.length) !== before || startsMidPair(suffix)) return undefined;
  const added = codePointLength(suffix);
  const position = entry ? entry.points - added : codePointLength(before);
  if (after.length >= LONG_UNITS)
    remember({ text: after, points: position + added, base: before, tail: suffix, told: true });
  return { position, suffix };
}
