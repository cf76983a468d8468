import type { CompleteAttachment, ThreadMessage } from "@assistant-ui/core";
import type { RunStatus } from "../../model/run.ts";
import type { QueueEntry } from "./dialect.ts";

export type ThreadStatus = "loading" | "ready" | "evicted" | "disconnected" | RunStatus;

/** `metadata.custom.branch` of a message at a fork. Siblings are in creation order and include `id`. */
export type BranchMetadata = { readonly id: number; readonly siblings: readonly number[] };

/** What a converter makes of the replicated state. */
export type ConvertedState = {
  readonly messages: readonly ThreadMessage[];
  /** Stands in for the replicated state in `useStatewireState`. */
  readonly state?: unknown;
  /** For a host that mounts only a window of the messages. */
  readonly window?: {
    /** Absent once the first message is mounted. */
    readonly loadEarlier?: () => void;
    /** The ids with this message's parent, its own included. */
    siblingsOf(messageId: string): readonly string[];
    /** Moves the window to another branch. */
    showBranch(messageId: string): void;
    /** The last message of the active branch, which the window may not reach. */
    readonly headId: string | null;
    /** The last message of the branch on show, unless that is the active branch. */
    readonly leafId?: string;
    /** Returns to the head, as a send, an edit or a reload does. */
    followHead(): void;
  };
};

export type StopPayload = { readonly reason?: string; readonly [key: string]: unknown };

export type ComposerDraft = { readonly text: string; readonly attachments: readonly CompleteAttachment[] };

export type ComposerStorage = {
  read(): ComposerDraft | undefined;
  /** Persists before it returns. */
  write(draft: ComposerDraft): void;
  clear(): void;
};

export type MaterializeEffects = {
  append(message: QueueEntry): void;
  /** Cuts the thread after this id; `null` empties it. */
  rollback?(to: string | null): void;
};
