import type { Message, UserMessage } from "./message.ts";

export type RunStatus = "running" | "stopped" | "error" | "input-required";

export type Question = {
  readonly question: string;
  readonly header?: string;
  readonly why?: string;
  /** What the agent will do if this goes unanswered. */
  readonly fallback?: string;
  readonly multiple: boolean;
  readonly options: readonly { readonly label: string; readonly detail?: string; readonly recommended?: boolean }[];
};

export type QuestionAnswer = { readonly note?: string } & (
  | { readonly kind: "options"; readonly labels: readonly string[] }
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "delegate" | "fallback" | "skip" }
);

export type ApprovalResponse = {
  readonly decision: "approve" | "reject" | "edit" | "respond";
  readonly editedArgs?: object;
  readonly message?: string;
};
export type ToolCallResponse = { readonly output: unknown; readonly isError?: boolean };
export type QuestionsResponse = { readonly answers: readonly QuestionAnswer[] };
export type InputResponse = ApprovalResponse | ToolCallResponse | QuestionsResponse;

/** Something a run waits for. A `response` key marks it answered; a host may add types of its own. */
export type InputRequest = { readonly id: string; readonly response?: InputResponse | null } & (
  | {
      readonly type: "tool-approval" | "tool-call";
      readonly toolCallId: string;
      /** The call in words, so that it can be answered away from its message. */
      readonly toolName?: string;
      readonly detail?: string;
    }
  | { readonly type: "questions"; readonly questions: readonly Question[] }
);

export type Dispatch = {
  readonly trigger:
    | "message-send"
    | "message-edit"
    | "message-reload"
    | "input-resume"
    | "error-continue"
    | "stop-continue"
    | "steer";
  readonly messages: readonly UserMessage[];
  readonly rollbackTo?: string | null;
};

export type RunState = {
  readonly runId: string;
  readonly epoch: number;
  readonly status: RunStatus;
  readonly queue: readonly UserMessage[];
  readonly steerQueue: readonly UserMessage[];
  readonly dispatching?: Dispatch;
  readonly nextDispatch?: Dispatch;
  readonly stopping?: { readonly reason: "stop" | "message-edit" | "message-reload" };
  readonly inputRequests?: readonly InputRequest[];
  /** Our own hosts set `code` to a `ProblemCode`. */
  readonly error?: { readonly message: string; readonly code?: string };
};

/** The runs dialect's share of a thread's main document. `runs` holds at most one entry. */
export type RunsState = {
  readonly status: "ready" | RunStatus;
  readonly runs: readonly RunState[];
};

export type SendBehavior = "auto" | "queue" | "steer" | "preempt";
export type Placement = { readonly insertAfter?: string | null; readonly insertBefore?: string | null };

/** The one parameter of each method of the runs dialect. */
export type RunParams = {
  "run/send": { readonly runId: string; readonly behavior?: SendBehavior } & Placement &
    ({ readonly message: UserMessage; readonly runAnchorMessageId?: string | null } | { readonly messageId: string });
  "run/dequeue": { readonly runId?: string; readonly messageId: string };
  "run/edit": {
    readonly runId: string;
    readonly message: UserMessage;
    readonly sourceId: string;
    readonly runAnchorMessageId: string | null;
  };
  "run/reload": { readonly runId: string; readonly sourceId: string; readonly runAnchorMessageId: string | null };
  "run/stop": { readonly runId: string; readonly epoch?: number; readonly reason?: string };
  "run/continue": { readonly runId?: string };
  "run/input": { readonly runId?: string; readonly requestId: string; readonly response: InputResponse };
};

/** Messages that the host has taken but not yet put in the transcript, in the order they will run. */
export function waitingMessages(run: RunState | undefined): UserMessage[] {
  if (!run) return [];
  return [...(run.dispatching?.messages ?? []), ...(run.nextDispatch?.messages ?? []), ...run.steerQueue, ...run.queue];
}

export function queued(run: RunState | undefined, id: string): UserMessage | undefined {
  return run && [...run.queue, ...run.steerQueue].find((message) => message.id === id);
}

export function withoutMessage(run: RunState, id: string): RunState {
  const without = (queue: readonly UserMessage[]) =>
    queue.some((message) => message.id === id) ? queue.filter((message) => message.id !== id) : queue;
  return { ...run, queue: without(run.queue), steerQueue: without(run.steerQueue) };
}

/** Upstream's hosts name only a call's id, and nobody should approve what they cannot read. */
export function withCall(
  request: InputRequest,
  messages: readonly Message[],
  detailOf: (input: object) => string,
): InputRequest {
  if (!("toolCallId" in request) || request.toolName) return request;
  const call = messages
    .flatMap(({ parts }) => parts.filter((part) => part.type === "tool"))
    .findLast((part) => part.toolInvocationId === request.toolCallId);
  return call ? { ...request, toolName: call.toolName, detail: detailOf(call.input) } : request;
}

export function openRequests(run: RunState | undefined): InputRequest[] {
  return run?.inputRequests?.filter((request) => !("response" in request)) ?? [];
}
