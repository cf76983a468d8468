import type { Writing } from "./database.ts";

/** The Blobs, and all that can refer to one. */
export const ATTACHMENT_STORES = ["attachments", "drafts", "entries"] as const;

/** Deletes those of these attachments that no draft or entry refers to any more. */
export async function freeAttachments(tx: Writing, ids: Iterable<string>): Promise<void> {
  const free = async (id: string) => {
    const [draft, entry] = await Promise.all([
      tx.objectStore("drafts").index("attachments").getKey(id),
      tx.objectStore("entries").index("attachments").getKey(id),
    ]);
    if (!draft && !entry) await tx.objectStore("attachments").delete(id);
  };
  await Promise.all([...new Set(ids)].map(free));
}
