import { type Attachment, EMPTY_DRAFT } from "../model/attachment.ts";
import { LIMITS } from "../model/limits.ts";
import { ProblemError } from "../model/problem.ts";
import type { ThreadKey } from "../model/thread.ts";
import { ATTACHMENT_STORES, freeAttachments } from "./attachments.ts";
import { type Database, get, type Reading, type Writing } from "./database.ts";
import type { StoredDraft } from "./schema.ts";

async function getDraft(tx: Reading, key: ThreadKey): Promise<StoredDraft> {
  return (await get(tx, "drafts", key))?.draft ?? EMPTY_DRAFT;
}

export async function changeDraft(
  tx: Writing,
  key: ThreadKey,
  change: (draft: StoredDraft) => StoredDraft,
): Promise<StoredDraft> {
  const old = await getDraft(tx, key);
  const draft = change(old);
  const attachments = draft.attachments.map(({ id }) => id);
  const drafts = tx.objectStore("drafts");
  await (draft.text || attachments.length || draft.setup
    ? drafts.put({ draft, attachments }, key)
    : drafts.delete(key));
  await freeAttachments(
    tx,
    old.attachments.map(({ id }) => id).filter((id) => !attachments.includes(id)),
  );
  return draft;
}

function withAttachments(draft: StoredDraft, added: readonly Attachment[]): StoredDraft {
  const attachments = [...draft.attachments.filter(({ id }) => !added.some((other) => other.id === id)), ...added];
  return { ...draft, attachments };
}

/** What is in each thread's composer. Every write returns the draft that it left. */
export class Drafts {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  get(key: ThreadKey): Promise<StoredDraft> {
    return this.#database.read(["drafts"], (tx) => getDraft(tx, key));
  }

  /** A field that is left out keeps its value. `by` goes with the text. */
  write(key: ThreadKey, { text, setup, by }: Partial<Omit<StoredDraft, "attachments">>): Promise<StoredDraft> {
    return this.#change(key, (draft) => ({
      ...draft,
      ...(text !== undefined && { text, by }),
      ...(setup && { setup }),
    }));
  }

  /** Refuses what would take the draft past the limits of one message. */
  attach(key: ThreadKey, attachment: Attachment, blob: Blob): Promise<StoredDraft> {
    return this.#database.write(ATTACHMENT_STORES, async (tx) => {
      const draft = await changeDraft(tx, key, (old) => withAttachments(old, [attachment]));
      if (draft.attachments.length > LIMITS.attachments) throw new ProblemError("too-many-attachments");
      const bytes = draft.attachments.reduce((sum, { bytes }) => sum + bytes, 0);
      if (bytes > LIMITS.attachmentBytes) throw new ProblemError("attachment-too-large", attachment.name);
      await tx.objectStore("attachments").put(blob, attachment.id);
      return draft;
    });
  }

  detach(key: ThreadKey, id: string): Promise<StoredDraft> {
    return this.#change(key, (draft) => ({ ...draft, attachments: draft.attachments.filter((one) => one.id !== id) }));
  }

  /** Adds one thread's draft to the end of another's. */
  move(from: ThreadKey, to: ThreadKey): Promise<StoredDraft> {
    if (from === to) return this.get(to);
    return this.#database.write(ATTACHMENT_STORES, async (tx) => {
      const moved = await getDraft(tx, from);
      const draft = await changeDraft(tx, to, (old) => ({
        ...withAttachments(old, moved.attachments),
        text: [old.text, moved.text].filter(Boolean).join("\n\n"),
        by: undefined,
      }));
      await tx.objectStore("drafts").delete(from);
      return draft;
    });
  }

  #change(key: ThreadKey, change: (draft: StoredDraft) => StoredDraft): Promise<StoredDraft> {
    return this.#database.write(ATTACHMENT_STORES, (tx) => changeDraft(tx, key, change));
  }
}
