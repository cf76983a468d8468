/**
 * All that a write does for search is to note which text changed. The indexer takes it from there, later, so a
 * send need not wait for its own text, and a dead worker loses nothing.
 */
import type { Writing } from "../database.ts";
import type { StoredThreadRow, TextFacts, TextKey } from "../schema.ts";

/** Added to a title's time, which ranks it before every message. */
const TITLE_LEAD_MS = 1e14;

export async function queueText(tx: Writing, key: TextKey, facts: TextFacts): Promise<void> {
  await tx.objectStore("unindexed").put(facts, key);
}

export function queueTitle(tx: Writing, { key, updatedAt }: StoredThreadRow): Promise<void> {
  return queueText(tx, [key, "", ""], { at: updatedAt + TITLE_LEAD_MS, seq: 0 });
}
