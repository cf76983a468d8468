import type { Message } from "../../model/message.ts";
import type { ThreadView } from "../../model/view.ts";

const KEYS = ["status", "runs", "headId", "more", "loading", "capabilities"] as const;

/** The share of a thread that assistant-ui is given. */
export type TranscriptView = Pick<ThreadView, (typeof KEYS)[number] | "messages">;

function sameBut<T extends object>(before: T, after: T, ignored: keyof T): boolean {
  const keys = Object.keys({ ...before, ...after }) as (keyof T)[];
  return keys.every((key) => key === ignored || before[key] === after[key]);
}

function onlyTextChanged(before: Message, after: Message): boolean {
  if (after.role !== "assistant" || after.status || before.parts.length !== after.parts.length) return false;
  return (
    sameBut(before, after, "parts") &&
    after.parts.every((part, index) => {
      const old = before.parts[index];
      if (old === part) return true;
      return old && "text" in old && "text" in part && !part.metadata?.housekeeping && sameBut(old, part, "text");
    })
  );
}

/**
 * Whether assistant-ui can do without this change. Its store visits every message on every update, so a token
 * goes around it, straight to the part that shows it. The next change of any other kind catches the store up.
 */
export function sameTranscript(before: TranscriptView, after: ThreadView): boolean {
  if (KEYS.some((key) => before[key] !== after[key]) || before.messages.length !== after.messages.length) return false;
  const liveId = after.status === "running" ? after.headId : undefined;
  return after.messages.every((message, index) => {
    const old = before.messages[index];
    return old === message || (old && message.id === liveId && onlyTextChanged(old, message));
  });
}

/** Whether the change leaves the live reply's last text in its place, as the end of a run does. */
export function keepsLiveText(before: TranscriptView, after: ThreadView): boolean {
  const [old, last] = [before.messages.at(-1), after.messages.at(-1)];
  if (before.status !== "running" || old?.role !== "assistant" || old.id !== last?.id) return false;
  return old.parts.length === last.parts.length && last.parts.at(-1)?.type === "text";
}
