/**
 * What the thread host needs of a home's storage. No call costs a thread's length. Every failure is a
 * `ProblemError` (`storage-full`, `storage-corrupt`, `storage-newer`) or the storage's own error.
 */
import type { Message } from "../model/message.ts";
import type { RunState } from "../model/run.ts";
import type { ListedThread, ThreadSettings } from "../model/thread.ts";

/** A thread without its messages. */
export type ThreadRecord = {
  /** The `seq` of the newest message, which is the head of the active branch; 0 in an empty thread. */
  readonly headSeq: number;
  readonly settings: ThreadSettings;
  readonly run?: RunState;
};

/**
 * All the children, oldest first, of a message that has one out of turn; `parentSeq` 0 is the root. Every other
 * message is the child of the one numbered before it, so the forks give the whole tree, and a stretch of a branch
 * is a range of rows.
 */
export type Fork = {
  readonly parentSeq: number;
  readonly children: readonly { readonly seq: number; readonly id: string }[];
};

/** Text that the head message gained since its row was written, at the end of the part with that index. */
export type Chunk = { readonly part: number; readonly type: "text" | "reasoning"; readonly text: string };

export type StoredThread = {
  readonly record: ThreadRecord;
  readonly forks: readonly Fork[];
  /** In the order written. */
  readonly chunks: readonly Chunk[];
};

/** The highest command admitted from a client, on a thread's lane or (`threadId` null) on the list's. */
export type Watermark = { readonly threadId: string | null; readonly clientId: string; readonly seq: number };

export type ThreadChange = {
  readonly id: string;
  /** Replaces the thread's row in the list. */
  readonly listed?: ListedThread;
  readonly record?: ThreadRecord;
  /** Each replaces the row with its `seq`. Writing any message drops the thread's earlier chunks. */
  readonly messages?: readonly Message[];
  /** Each replaces the fork with its `parentSeq`. */
  readonly forks?: readonly Fork[];
  /** Appended, after `messages` is written. */
  readonly chunks?: readonly Chunk[];
};

export type Commit = {
  /** Removes all that is kept of this thread but its watermarks, so that an old command cannot run again. */
  readonly remove?: string;
  readonly thread?: ThreadChange;
  readonly watermarks?: readonly Watermark[];
};

export type AgentStore = {
  /** In any order. */
  list(): Promise<ListedThread[]>;
  /** Absent for a thread that has no record. */
  load(threadId: string): Promise<StoredThread | undefined>;
  /** The rows from `fromSeq` to `toSeq`, both included, in order. */
  messages(threadId: string, fromSeq: number, toSeq: number): Promise<Message[]>;
  seqOf(threadId: string, messageId: string): Promise<number | undefined>;
  /** 0 for a client that has sent nothing. */
  watermark(threadId: string | null, clientId: string): Promise<number>;
  /** All or nothing, and durable once it resolves. Commits take effect in the order called. */
  commit(commit: Commit): Promise<void>;
};
