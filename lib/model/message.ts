import type { Problem } from "./problem.ts";

export type PartMetadata = {
  readonly provider?: object;
  /** On a tool: the namespace of the subagent that it started. */
  readonly ns?: string;
  /** On a tool: what the agent said the call is for. */
  readonly purpose?: string;
  /** On a tool: a unified diff of what it changed. */
  readonly diff?: string;
  /** On a tool: pictures that it returned. */
  readonly images?: readonly FilePart[];
  /** On a text: bookkeeping by the agent's harness, shown folded under this title. */
  readonly housekeeping?: string;
};

export type TextPart = {
  readonly type: "text";
  readonly text: string;
  readonly state?: "streaming" | "done";
  readonly metadata?: PartMetadata;
};

export type ReasoningPart = {
  readonly type: "reasoning";
  readonly text: string;
  readonly state: "streaming" | "done";
  readonly metadata?: PartMetadata;
};

export type FilePart = {
  readonly type: "file";
  /** A view never loads this itself: it asks the worker (`file/read`). */
  readonly url: string;
  readonly mediaType: string;
  readonly filename?: string;
  readonly metadata?: PartMetadata;
};

export type ToolPart = {
  readonly type: "tool";
  readonly toolInvocationId: string;
  readonly toolName: string;
  readonly input: object;
  readonly state: "streaming" | "pendingApproval" | "done";
  readonly output?: unknown;
  readonly isError?: boolean;
  readonly elapsedSeconds?: number;
  readonly approvalId?: string;
  readonly metadata?: PartMetadata;
};

export type Part = TextPart | ReasoningPart | FilePart | ToolPart;

export type MessageMetadata = {
  /** What the reader should know about this message, such as that older turns were left out. */
  readonly notices?: readonly Problem[];
  readonly [key: string]: unknown;
};

/** A node of a thread's tree, as the harness protocol has it. */
export type Message = {
  readonly id: string;
  readonly parentId: string | null;
  /** Creation order within the namespace. */
  readonly seq: number;
  readonly role: "user" | "assistant";
  readonly parts: readonly Part[];
  readonly metadata?: MessageMetadata;
  readonly status?: "completed" | "interrupted" | "failed";
  readonly error?: string;
};

/** A message on its way in. Files come first, then at most one text. */
export type UserMessage = {
  readonly id: string;
  readonly role: "user";
  readonly parts: readonly (TextPart | FilePart)[];
  /** Continues the branch that ends there, in place of the active one. */
  readonly parentId?: string | null;
  readonly metadata?: MessageMetadata;
};

/** What was said, without reasoning, tools or bookkeeping. */
export function textOf(message: { readonly parts: readonly Part[] }): string {
  return message.parts
    .flatMap((part) => (part.type === "text" && !part.metadata?.housekeeping ? [part.text] : []))
    .join("\n\n");
}
