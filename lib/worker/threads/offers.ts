/** The way into the outbox. What is refused here has changed nothing, so the draft still holds it. */

import { backoffMs } from "../../io/backoff.ts";
import { blobOf } from "../../io/data-url.ts";
import { delay } from "../../io/runtime.ts";
import { attachmentIdOf } from "../../model/attachment.ts";
import { INTENT_LANE, type Intent, type IntentMeta, isCreation, messageOf } from "../../model/intent.ts";
import { LIMITS } from "../../model/limits.ts";
import { textOf, type UserMessage } from "../../model/message.ts";
import { ProblemError } from "../../model/problem.ts";
import { waitingMessages } from "../../model/run.ts";
import type { Offer } from "../../model/view.ts";
import { OutboxError } from "../../outbox/entry.ts";
import { draftAfterSend } from "../../store/acceptance.ts";
import type { StoredThreadRow } from "../../store/schema.ts";
import { withLink } from "./attach.ts";
import { checkSupported, keepInDraft } from "./drafting.ts";
import { checkText, releaseEntry } from "./entries.ts";
import { titleFor } from "./rows.ts";
import type { Thread } from "./thread.ts";

const READ_BACKOFF = { firstMs: 100, maxMs: 5000 };

const filesOf = ({ parts }: UserMessage) => parts.filter((part) => part.type === "file");

function checkMessage(thread: Thread, message: UserMessage): void {
  checkText(message);
  const files = filesOf(message);
  if (files.length > LIMITS.attachments) throw new ProblemError("too-many-attachments");
  let bytes = 0;
  for (const { url, mediaType, filename } of files) {
    checkSupported(thread, mediaType, filename);
    const chip = thread.draft.get().attachments.find(({ id }) => id === attachmentIdOf(url));
    bytes += chip?.bytes ?? (url.length * 3) / 4;
  }
  if (bytes > LIMITS.attachmentBytes) throw new ProblemError("attachment-too-large");
  if (thread.home.unsettled() >= LIMITS.outboxEntries) throw new ProblemError("outbox-full");
}

function firstRow(thread: Thread, message: UserMessage | undefined): StoredThreadRow {
  if (!message) throw new ProblemError("thread-gone");
  const project = thread.draft.get().setup?.folder?.trim();
  if (thread.server?.driver.setup.includes("folder") && !project) throw new ProblemError("folder-missing");
  const updatedAt = thread.home.env.runtime.now();
  return { key: thread.key, localTitle: titleFor(message), archived: false, updatedAt, project, opened: true };
}

/** Gives a creation that was refused the setup that the user has corrected since. */
async function correctCreation({ refusedCreation, outbox, draft }: Thread): Promise<void> {
  const { setup } = draft.get();
  if (refusedCreation && setup) await outbox.update(refusedCreation.id, () => ({ command: { params: [setup] } }));
}

/** A local host would have to wait for this write. If it is about to start a run, the row is stored with that news. */
function moveUp({ key, row, sending, home, server, state }: Thread, message: UserMessage, updatedAt: number): void {
  if (!row) return;
  const moved = { ...row, updatedAt, localTitle: row.localTitle ?? titleFor(message) };
  const startsRun = server?.driver.local && state.status === "ready" && sending;
  if (startsRun) home.rows.remember(key, moved);
  else home.rows.put([moved]).catch(home.env.report);
}

async function accept(thread: Thread, intent: Intent, { offerId, instanceId, fromDraft }: Offer): Promise<void> {
  const { env, rows } = thread.home;
  if (!thread.server) throw new ProblemError("no-connection");
  if (thread.row?.imported) throw new ProblemError("import-read-only");
  const message = messageOf(intent);
  if (message) checkMessage(thread, message);
  const row = thread.fresh ? firstRow(thread, message) : undefined;
  await correctCreation(thread);

  const ts = env.runtime.now();
  const localMeta: IntentMeta = { instanceId };
  const setup = { ...thread.draft.get().setup, ...(row?.project && { folder: row.project }) };
  const accepted = await env.store.outboxes.accept(thread.outbox, { offerId, fromDraft, thread: row }, (draft) => {
    const creation: Intent = { method: "thread/create", params: [setup] };
    if (row) draft.add({ id: `create-${offerId}`, ts, protocol: INTENT_LANE, command: creation });
    if (!draft.find(offerId)) draft.add({ id: offerId, ts, protocol: INTENT_LANE, command: intent, localMeta });
  });
  if (!accepted) return;

  if (row) rows.remember(thread.key, row);
  if (message) moveUp(thread, message, ts);
  thread.tether.retry();
  // Read back, the draft could fail to come, and would go on showing what has been sent.
  const sent = new Set(message && filesOf(message).map(({ url }) => attachmentIdOf(url)));
  if (fromDraft) thread.draft.set(draftAfterSend(thread.draft.get(), sent));
}

/** Neither answer is safe as a guess, so it asks until the disk tells. */
async function wasAccepted({ key, home: { env } }: Thread, offerId: string): Promise<boolean> {
  for (let failures = 1; ; failures++) {
    try {
      return await env.store.outboxes.wasAccepted(key, offerId);
    } catch (error) {
      env.report(error);
      await delay(env.runtime, backoffMs(env.runtime, READ_BACKOFF, failures), env.signal);
    }
  }
}

/** Resolves once the intent is on disk. An offer that was accepted before, however long ago, adds nothing. */
export async function offer(thread: Thread, intent: Intent, terms: Offer): Promise<void> {
  try {
    await thread.inOrder.run(() => accept(thread, intent, terms));
  } catch (error) {
    // To refuse what is already in would give it back to the draft, to be sent twice.
    if (!(await wasAccepted(thread, terms.offerId))) throw error;
  }
}

/** The draft is written first, so that a death in between leaves the words in both places and not in neither. */
export async function takeBack(thread: Thread, messageId: string, terms: Offer): Promise<void> {
  const { store } = thread.home.env;
  // The repeat of one that was accepted finds its message gone, and must not be told that it was too late.
  if (await wasAccepted(thread, terms.offerId)) return;
  // Only a host that answers can give a message back, so with the link down this fails with the cause.
  const run = await withLink(thread, async ({ link }) => link.state.get()?.runs[0]);
  const message = waitingMessages(run).find(({ id }) => id === messageId);
  if (!message) throw new ProblemError("already-sending");
  for (const [index, { url, filename = "" }] of filesOf(message).entries()) {
    if (!url.startsWith("data:")) continue;
    await keepInDraft(thread, "file", { name: filename, blob: await blobOf(url) }, `${messageId}-${index}`);
  }
  await thread.changeDraft(() => {
    const [text, taken] = [thread.draft.get().text, textOf(message)];
    // A repeat after a death finds the words there already, as a paragraph of their own.
    const isThere = !taken || text === taken || text.endsWith(`\n\n${taken}`);
    return store.drafts.write(thread.key, { text: isThere ? text : [text, taken].filter(Boolean).join("\n\n") });
  });
  await offer(thread, { method: "run/dequeue", params: [{ runId: run?.runId, messageId }] }, terms);
}

export function releaseMessage(thread: Thread, id: string): Promise<void> {
  return thread.inOrder.run(async () => {
    await correctCreation(thread);
    await releaseEntry(thread.outbox, id);
    thread.tether.retry();
  });
}

/** A thread that is not on its host yet becomes a new one again when its last message goes. */
export function removeMessage(thread: Thread, id: string): Promise<void> {
  return thread.inOrder.run(async () => {
    await thread.outbox.remove(id);
    const [first, second] = thread.outbox.entries;
    if (!first || second || !isCreation(first)) return;
    await unmake(thread, first.id).catch((error) => error instanceof OutboxError || thread.home.env.report(error));
  });
}

/** In one write, since a listed thread without its creation could never be made. */
async function unmake(thread: Thread, creationId: string): Promise<void> {
  const { env, rows } = thread.home;
  const change = { fresh: true, localTitle: undefined, due: false };
  const terms = { offerId: `undo-${creationId}`, thread: { ...(thread.row as StoredThreadRow), ...change } };
  await env.store.outboxes.accept(thread.outbox, terms, (draft) => draft.remove(creationId));
  rows.remember(thread.key, terms.thread);
}
