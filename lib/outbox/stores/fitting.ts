import { compact, compactable, unsettled } from "./contents.ts";
import type { StoredSession } from "./format.ts";
import { bytesOf, type Shelf } from "./shelf.ts";
import type { Sweeper } from "./sweeper.ts";

export type Limits = {
  /** Unsettled entries in the record. */
  readonly outboxEntries?: number;
  readonly recordBytes?: number;
  /** All the records that the principal keeps under the namespace. */
  readonly totalBytes?: number;
};

export type Encoded = { readonly session: StoredSession; readonly text: string };

type Write = { readonly key: string; readonly session: StoredSession; readonly addsEntry: boolean };

export function checkLimits(limits: Limits): void {
  for (const [name, limit] of Object.entries(limits)) {
    if (limit !== undefined && !(Number.isInteger(limit) && limit > 0)) {
      throw new Error(`statewire: limits.${name} must be a positive integer`);
    }
  }
}

function refusal(limit: keyof Limits): Error {
  return new DOMException(`statewire: the session is past limits.${limit}`, "QuotaExceededError");
}

async function bytesOfOthers(shelf: Shelf, own: string): Promise<number> {
  const texts = await Promise.all((await shelf.keys()).map((key) => (key === own ? null : shelf.get(key))));
  return texts.reduce((sum, text) => sum + bytesOf(text ?? ""), 0);
}

/** Drops the payloads of as few settled updates as make the record fit, or of all. */
async function shrink(shelf: Shelf, whole: StoredSession, room: number): Promise<Encoded> {
  let encoded = { session: whole, text: await shelf.encode(whole) };
  if (room === Number.POSITIVE_INFINITY) return encoded;
  for (const update of compactable(whole.record)) {
    if (bytesOf(encoded.text) <= room) break;
    const session = { ...whole, record: compact(encoded.session.record, [update]) };
    encoded = { session, text: await shelf.encode(session) };
  }
  return encoded;
}

/** Makes room until `bytes` are freed or nothing is left to free, and returns what is still missing. */
export async function free(sweeper: Sweeper | undefined, bytes: number): Promise<number> {
  let missing = bytes;
  if (missing <= 0) return missing;
  for await (const freed of sweeper?.underPressure() ?? []) {
    missing -= freed;
    if (missing <= 0) break;
  }
  return missing;
}

/** What to store for a write. Only one that adds an entry is ever refused: stamping and settling must land. */
export async function fit(shelf: Shelf, limits: Limits, sweeper: Sweeper | undefined, write: Write): Promise<Encoded> {
  const { key, session, addsEntry } = write;
  const { outboxEntries, recordBytes = Number.POSITIVE_INFINITY, totalBytes = Number.POSITIVE_INFINITY } = limits;
  if (addsEntry && outboxEntries && unsettled(session.record).length > outboxEntries) throw refusal("outboxEntries");

  const share = limits.totalBytes ? totalBytes - (await bytesOfOthers(shelf, key)) : totalBytes;
  const encoded = await shrink(shelf, session, Math.min(recordBytes, share));
  if (!limits.recordBytes && !limits.totalBytes) return encoded;

  const bytes = bytesOf(encoded.text);
  if (addsEntry && bytes > recordBytes) throw refusal("recordBytes");
  // No other record is evicted for one that could not fit alone.
  const fits = bytes <= totalBytes && (await free(sweeper, bytes - share)) <= 0;
  if (addsEntry && !fits) throw refusal("totalBytes");
  return encoded;
}
