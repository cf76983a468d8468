/** The runs dialect as any host may speak it. The harness thread model is the part of it that our own hosts use. */
import type { UserCommands } from "@assistant-ui/core";
import type { ReadonlyJSONValue } from "assistant-stream/utils";
import type { UserMessage } from "../../model/message.ts";
import type * as model from "../../model/run.ts";

type OpenFields = { readonly [key: string]: ReadonlyJSONValue | undefined };

export type ToolInputRequest<Type> = { readonly type: Type; readonly id: string; readonly toolCallId: string };
export type CustomInputRequest = { readonly type: string; readonly id: string } & OpenFields;
export type InputRequest = ToolInputRequest<"tool-call"> | ToolInputRequest<"tool-approval"> | CustomInputRequest;
export type InputResponse = ReadonlyJSONValue | model.InputResponse;

/** A `response` key marks it answered. */
export type InputRequestState = (InputRequest | model.InputRequest) & {
  readonly response?: InputResponse;
  readonly meta?: ReadonlyJSONValue;
};

export type InputOutcome = {
  readonly request: InputRequest;
  /** `null` if the request was abandoned. */
  readonly response: InputResponse | null;
  readonly meta: ReadonlyJSONValue | null;
};

/** `meta` is the host's. */
export type QueueEntry = UserMessage & { readonly meta?: ReadonlyJSONValue };
export type HeldEntry = QueueEntry & { readonly localMeta: unknown };

export type Dispatch = Omit<model.Dispatch, "messages"> & {
  readonly messages: readonly QueueEntry[];
  readonly rootMeta?: ReadonlyJSONValue;
  readonly inputOutcomes?: readonly InputOutcome[];
};

export type RunError = { readonly message: string } & OpenFields;

export type RunState = Pick<model.RunState, "status" | "stopping"> & {
  readonly runId: string | null;
  readonly epoch?: number;
  readonly queue: readonly QueueEntry[];
  readonly steerQueue: readonly QueueEntry[];
  readonly dispatching?: Dispatch;
  readonly nextDispatch?: Dispatch;
  readonly inputRequests?: readonly InputRequestState[];
  readonly error?: RunError;
};

export type RunsState = Pick<model.RunsState, "status"> & { readonly runs: readonly RunState[] };

/** The live run with unsettled commands folded in, or resting values while there is none. */
export type Runs = Omit<RunState, "status"> & { readonly held: readonly HeldEntry[] };

type Params = Omit<model.RunParams, "run/input"> & {
  "run/input": Omit<model.RunParams["run/input"], "response"> & { readonly response: InputResponse };
};

export type RunCommand = { [Type in keyof Params]: { readonly type: Type } & Params[Type] }[keyof Params];
export type SwitchBranchCommand = { readonly type: "message/switch-branch"; readonly branchId: number };
export type Command = RunCommand | SwitchBranchCommand | UserCommands;
