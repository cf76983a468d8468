/** A thread's outbox entries as the user sees and changes them. */
import { gistOf } from "../../model/fence.ts";
import { blocksLater, type IntentMeta, intentOf, isCreation, isUrgent, messageIn, metaOf } from "../../model/intent.ts";
import { LIMITS } from "../../model/limits.ts";
import { textOf, type UserMessage } from "../../model/message.ts";
import { type Problem, ProblemError } from "../../model/problem.ts";
import type { ThreadKey } from "../../model/thread.ts";
import type { OutboxItem } from "../../model/view.ts";
import type { OutboxEntry } from "../../outbox/entry.ts";
import type { Outbox } from "../../outbox/outbox.ts";

const PREVIEW_CHARS = 200;
const OFFLINE: Problem = { code: "offline" };
const BEHIND: Problem = { code: "behind-earlier" };

const withProblem = (entry: OutboxEntry, problem: Problem | undefined): IntentMeta => ({ ...metaOf(entry), problem });

/** Whether a link would have anything to do. */
export function hasSendable(entries: readonly OutboxEntry[]): boolean {
  let blocked = false;
  return entries.some((entry) => {
    blocked ||= blocksLater(entry);
    if (entry.state !== "queued") return entry.state === "sending";
    // A thread need not be made while all its messages are held.
    return !isCreation(entry) && (!blocked || isUrgent(intentOf(entry)));
  });
}

const items = new WeakMap<OutboxEntry, OutboxItem>();

/** An item keeps its identity for as long as nothing about it changes. */
export function itemsOf(entries: readonly OutboxEntry[], thread: ThreadKey, threadTitle?: string, trouble?: Problem) {
  const waiting = trouble?.code === "unreachable" ? OFFLINE : trouble;
  let blocked = false;
  return entries.flatMap((entry): OutboxItem | [] => {
    const { id, state, ts } = entry;
    const problem = state === "held" ? metaOf(entry).problem : blocked ? BEHIND : waiting;
    blocked ||= blocksLater(entry);
    const known = items.get(entry);
    if (known && known.problem === problem && known.threadTitle === threadTitle) return known;
    const message = messageIn(entry);
    if (!message) return [];
    const preview = gistOf(textOf(message)).slice(0, PREVIEW_CHARS).toWellFormed();
    const attachments = message.parts.filter(({ type }) => type === "file").length;
    const item = { id, thread, threadTitle, state, problem, preview, attachments, ts };
    items.set(entry, item);
    return item;
  });
}

export function checkText(message: UserMessage): void {
  if (message.parts.length === 0) throw new ProblemError("empty-message");
  if (textOf(message).length > LIMITS.messageChars) throw new ProblemError("message-too-large");
}

export function readEntry(outbox: Outbox, id: string): string {
  const entry = outbox.entries.find((entry) => entry.id === id);
  const message = entry && messageIn(entry);
  if (!message) throw new ProblemError("already-sending");
  return textOf(message);
}

export function holdEntry(outbox: Outbox, id: string): Promise<void> {
  return outbox.update(id, (entry) =>
    entry.state === "held" ? {} : { held: true, localMeta: withProblem(entry, { code: "held-by-user" }) },
  );
}

export function releaseEntry(outbox: Outbox, id: string): Promise<void> {
  return outbox.update(id, (entry) => ({ held: false, localMeta: withProblem(entry, undefined) }));
}

/**
 * If the message may have arrived, new words make a new message in its place, as `newId`. Under the old id they would
 * be dropped as a repeat.
 */
export function editEntry(outbox: Outbox, id: string, text: string, newId: string): Promise<void> {
  return outbox.transact((draft) => {
    const { protocol, stored } = draft.waiting(id);
    const entry = draft.entryOf(protocol, stored);
    const { uncertain, ...localMeta } = metaOf(entry);
    const old = messageIn(entry) as UserMessage;
    const files = old.parts.filter(({ type }) => type === "file");
    const parts: UserMessage["parts"] = text.trim() ? [...files, { type: "text", text }] : files;
    const message = { ...old, id: uncertain && textOf({ parts }) !== textOf(old) ? newId : id, parts };
    checkText(message);
    const params = [{ ...intentOf(entry).params[0], message }];
    if (message.id === id) return draft.update(id, () => ({ command: { params } }));
    const { method, ts, held } = stored;
    draft.add({ id: newId, ts, protocol, command: { method, params }, held, localMeta, after: id });
    draft.remove(id);
  });
}

/** Holds every message for one reason, but for one in flight, which may have arrived. */
export function holdMessages(outbox: Outbox, reason: Problem): Promise<void> {
  return outbox.transact((draft) => {
    for (const entry of draft.entries()) {
      if (entry.state === "held" || !messageIn(entry)) continue;
      const problem: Problem = entry.state === "sending" ? { code: "outcome-unknown" } : reason;
      const localMeta = { ...withProblem(entry, problem), ...(entry.stamp && { uncertain: entry.stamp.wire }) };
      draft.unstamp(entry.id, { held: true, localMeta });
    }
  });
}
