import type { ThreadKey } from "../model/thread.ts";
import type { Writing } from "./database.ts";
import { changeDraft } from "./drafts.ts";
import type { EntryRow, StoredDraft, StoredThreadRow } from "./schema.ts";
import { putThread } from "./threads.ts";

/** What is stored in one transaction with the entries of an offer. It is the `rider` of their write. */
export type Acceptance = {
  /** Remembered for as long as the thread is. */
  readonly offerId: string;
  /** Empties the draft's text, and takes out the attachments that the entries carry. */
  readonly fromDraft?: boolean;
  readonly thread?: StoredThreadRow;
};

export class AlreadyAccepted extends Error {}

/** What is left of a draft once its text has been sent, with the attachments that have these ids. */
export function draftAfterSend(
  { attachments, setup }: StoredDraft,
  sent: ReadonlySet<string | undefined>,
): StoredDraft {
  return { text: "", attachments: attachments.filter(({ id }) => !sent.has(id)), ...(setup && { setup }) };
}

export async function applyAcceptance(
  tx: Writing,
  key: ThreadKey,
  { offerId, fromDraft, thread }: Acceptance,
  written: readonly EntryRow[],
  now: number,
): Promise<void> {
  const accepted = tx.objectStore("accepted");
  const sent = new Set(written.flatMap(({ attachments }) => attachments));
  // Each wait is a trip to another process, so all is asked at once. A throw undoes it.
  const [known] = await Promise.all([
    accepted.getKey([key, offerId]),
    accepted.put(now, [key, offerId]),
    thread && putThread(tx, thread),
    fromDraft && changeDraft(tx, key, (draft) => draftAfterSend(draft, sent)),
  ]);
  if (known) throw new AlreadyAccepted(offerId);
}
