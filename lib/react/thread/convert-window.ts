import type { MessageStatus, ThreadAssistantMessagePart, ThreadMessage, ToolCallMessagePart } from "@assistant-ui/core";
import { memoized } from "../../model/memoized.ts";
import type { Part, ToolPart, UserMessage } from "../../model/message.ts";
import type { RunsState } from "../../model/run.ts";
import {
  FIRST_WINDOW,
  MAIN_NS,
  MAX_WINDOW_SIDE,
  type MessageWindow,
  type WindowMessage,
  type WindowRequest,
} from "../../model/thread.ts";
import { runsMaterialize } from "./runs-materialize.ts";
import type { ConvertedState } from "./types.ts";
import { toFilePart } from "./user-message.ts";

export type ShownThread = RunsState & MessageWindow & { readonly headId: string | null };

const PAGE_MESSAGES = 20;
/** What stays mounted on the far side as the window slides. */
const KEPT_MESSAGES = 60;

export const windowAround = (at: string): WindowRequest => ({
  ns: MAIN_NS,
  at,
  before: PAGE_MESSAGES + 1,
  after: KEPT_MESSAGES,
});

export const windowAfter = (at: string): WindowRequest => ({
  ns: MAIN_NS,
  at,
  before: KEPT_MESSAGES,
  after: PAGE_MESSAGES,
});

export function showsHead({ messages, headId, more }: ShownThread): boolean {
  return !more.after && (headId === null || messages.length === 0 || messages.at(-1)?.id === headId);
}

/** The end of the branch on show, if that is not the active one. A message sent now continues from there. */
export function leafOf(thread: ShownThread): string | undefined {
  return thread.more.after || showsHead(thread) ? undefined : thread.messages.at(-1)?.id;
}

const STATUS = {
  running: { type: "running" },
  waiting: { type: "requires-action", reason: "tool-calls" },
  complete: { type: "complete", reason: "stop" },
  cancelled: { type: "incomplete", reason: "cancelled" },
} as const satisfies Record<string, MessageStatus>;

/** The protocol gives a message no time. */
const NO_DATE = new Date(0);

type Source = WindowMessage | UserMessage;
type Phase = keyof typeof STATUS | "failed";

const partOf = memoized(convertPart);
const messages = new WeakMap<Source, { phase: Phase; message: ThreadMessage }>();

function convertTool(part: ToolPart): ToolCallMessagePart {
  return {
    type: "tool-call",
    toolCallId: part.toolInvocationId,
    toolName: part.toolName,
    args: part.input as ToolCallMessagePart["args"],
    argsText: JSON.stringify(part.input),
    artifact: part,
    ...(part.state === "done" && { result: part.output ?? null, isError: part.isError }),
    ...(part.state === "pendingApproval" && { approval: { id: part.toolInvocationId } }),
  };
}

function convertPart(part: Part): ThreadAssistantMessagePart {
  if (part.type === "tool") return convertTool(part);
  if (part.type === "file") return toFilePart(part);
  const title = part.metadata?.housekeeping;
  if (title) return { type: "data", name: "housekeeping", data: { title, text: part.text } };
  const status = part.state && ({ type: part.state === "streaming" ? "running" : "complete" } as const);
  return { type: part.type, text: part.text, ...(status && { status }) };
}

function convertMessage(source: Source, phase: Phase): ThreadMessage {
  const known = messages.get(source);
  if (known?.phase === phase) return known.message;
  const content = source.parts.map(partOf);
  const error = "error" in source ? source.error : undefined;
  const custom = { ...source.metadata, parentId: source.parentId };
  const message = {
    id: source.id,
    role: source.role,
    createdAt: NO_DATE,
    content,
    ...(source.role === "user"
      ? { attachments: [], metadata: { custom } }
      : {
          status: phase === "failed" ? { type: "incomplete", reason: "error", error } : STATUS[phase],
          metadata: { unstable_state: null, unstable_annotations: [], unstable_data: [], steps: [], custom },
        }),
  } as ThreadMessage;
  messages.set(source, { phase, message });
  return message;
}

const PHASE_BY_RUN = {
  ready: "complete",
  running: "running",
  "input-required": "waiting",
  stopped: "cancelled",
  error: "failed",
} as const;
const PHASE_BY_MESSAGE = { completed: "complete", interrupted: "cancelled", failed: "failed" } as const;

/** Some hosts give a message no status, and then the newest takes the run's. */
function phaseOf(source: Source, runStatus: RunsState["status"]): Phase {
  if (source.role === "user") return "complete";
  return (source.status && PHASE_BY_MESSAGE[source.status]) || PHASE_BY_RUN[runStatus];
}

/** A window of a harness thread for assistant-ui. What did not change keeps its identity. */
export function convertWindow(thread: ShownThread, request: (window: WindowRequest) => void): ConvertedState {
  let shown: readonly Source[] = thread.messages;
  const atHead = showsHead(thread);
  if (atHead) {
    runsMaterialize(thread, {
      rollback(to) {
        shown = shown.slice(0, shown.findIndex(({ id }) => id === to) + 1);
      },
      append(message) {
        if (!shown.some(({ id }) => id === message.id)) shown = [...shown, message];
      },
    });
  }
  const live = atHead ? shown.at(-1) : undefined;
  const first = thread.messages[0];
  return {
    messages: shown.map((source) => convertMessage(source, phaseOf(source, source === live ? thread.status : "ready"))),
    window: {
      ...(first && thread.more.before && { loadEarlier: () => request(windowAround(first.id)) }),
      siblingsOf: (id) => thread.messages.find((message) => message.id === id)?.siblings ?? [],
      showBranch: (id) => request({ ...windowAround(id), after: MAX_WINDOW_SIDE }),
      headId: thread.headId,
      leafId: leafOf(thread),
      followHead: () => request(FIRST_WINDOW),
    },
  };
}
