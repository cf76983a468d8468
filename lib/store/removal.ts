import { ATTACHMENT_STORES, freeAttachments } from "./attachments.ts";
import { CACHE_STORES, dropCached } from "./cache.ts";
import { getAll, type Writing } from "./database.ts";
import { dropLocal, LOCAL_STORES } from "./local-threads.ts";
import type { Scope } from "./ranges.ts";
import { unindex } from "./search/indexer.ts";

export const REMOVAL_STORES = [
  "threads",
  "states",
  "sessions",
  "accepted",
  ...ATTACHMENT_STORES,
  ...CACHE_STORES,
  ...LOCAL_STORES,
] as const;

/** Removes all that is kept of these threads but our own host's watermarks. */
export async function removeThreads(tx: Writing, scope: Scope): Promise<void> {
  const holders = await Promise.all([getAll(tx, "drafts", scope.threads), getAll(tx, "entries", scope.rows)]);
  await Promise.all([
    ...(["threads", "states", "drafts", "sessions"] as const).map((name) => tx.objectStore(name).delete(scope.threads)),
    ...(["entries", "accepted"] as const).map((name) => tx.objectStore(name).delete(scope.rows)),
    dropCached(tx, scope),
    dropLocal(tx, scope),
    unindex(tx, scope.rows),
  ]);
  await freeAttachments(
    tx,
    holders.flat().flatMap(({ attachments }) => attachments),
  );
}
