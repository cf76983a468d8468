import type { Message } from "./message.ts";
import type { Problem } from "./problem.ts";
import type { RunsState } from "./run.ts";
import type { Work } from "./work.ts";

/** Names a thread across all connections, for good: `<connection id>/<local id>`. */
export type ThreadKey = `${string}/${string}`;

export const threadKey = (connectionId: string, id: string): ThreadKey => `${connectionId}/${id}`;

export function parseThreadKey(key: ThreadKey): { connectionId: string; id: string } {
  const slash = key.indexOf("/");
  return { connectionId: key.slice(0, slash), id: key.slice(slash + 1) };
}

/** What a thread can do now. A component reads these, never the kind of connection. */
export type Capability =
  | "send"
  | "steer"
  | "preempt"
  /** The run can be stopped though it waits for the user. One that is running always can. */
  | "stop-waiting"
  | "reorder"
  | "continue"
  | "edit"
  | "reload"
  | "images"
  | "text-files"
  | "other-files"
  | "rename"
  | "archive"
  | "delete"
  | "fork"
  | "compact"
  | "clear"
  | "shutdown"
  | "resume"
  | "model"
  | "effort"
  | "system"
  | "goal"
  | "stop-delegate";

export type ThreadSettings = {
  readonly model?: string;
  readonly effort?: string;
  readonly system?: string;
};

export type ThreadSetup = ThreadSettings & { readonly folder?: string };

/** A thread without its messages, as its host last confirmed it. */
export type ThreadState = RunsState & {
  readonly headId: string | null;
  readonly title?: string;
  /** Changes when the thread is cleared, on hosts that can clear. */
  readonly instanceId?: string;
  readonly capabilities: readonly Capability[];
  readonly settings: ThreadSettings;
  /** A passing condition, such as a model retry or a dead agent. */
  readonly notice?: Problem;
  readonly work?: Work;
};

export type Activity = "running" | "waiting" | "error";

export function activityOf(status: RunsState["status"]): Activity | undefined {
  if (status === "input-required") return "waiting";
  return status === "running" || status === "error" ? status : undefined;
}

/** A row of a host's own thread list. */
export type ListedThread = {
  readonly id: string;
  readonly title?: string;
  readonly archived: boolean;
  readonly updatedAt: number;
  readonly activity?: Activity;
  /** The folder that it works in. */
  readonly project?: string;
};

export const MAIN_NS = "main";
export const MAX_WINDOW_SIDE = 200;
export const FIRST_WINDOW: WindowRequest = { ns: MAIN_NS, before: 20 };

/** A stretch of one branch. A view slides it along, so a thread's length costs nothing. */
export type WindowRequest = {
  /** `main`, or a subagent's namespace. */
  readonly ns: string;
  /** The anchor. Without it the window follows the head. */
  readonly at?: string;
  /** Messages toward the root, the anchor included; at most `MAX_WINDOW_SIDE`. */
  readonly before: number;
  /** Messages below the anchor; at most `MAX_WINDOW_SIDE`. */
  readonly after?: number;
};

export type WindowMessage = Message & {
  /** At a fork only: every id with this message's parent, in creation order, its own included. */
  readonly siblings?: readonly string[];
};

export type MessageWindow = {
  /** Oldest first. */
  readonly messages: readonly WindowMessage[];
  readonly more: { readonly before: boolean; readonly after: boolean };
};

export const EMPTY_WINDOW: MessageWindow = { messages: [], more: { before: false, after: false } };

/** Whether `next` shows the very messages that `held` does. */
export function isSameWindow(held: MessageWindow | undefined, next: MessageWindow): boolean {
  return (
    held?.more.before === next.more.before &&
    held.more.after === next.more.after &&
    held.messages.length === next.messages.length &&
    held.messages.every((message, index) => message === next.messages[index])
  );
}

/** One whole branch, oldest first: each message is the child of the one before, and `seq` counts from 1. */
export type Transcript = {
  readonly title?: string;
  readonly settings: ThreadSettings;
  readonly messages: readonly Message[];
};
