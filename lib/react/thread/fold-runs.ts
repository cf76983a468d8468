import type { UserMessage } from "../../model/message.ts";
import {
  type Dispatch,
  type InputResponse,
  openRequests,
  type Placement,
  type RunState,
  waitingMessages,
  withoutMessage,
} from "../../model/run.ts";
import type { RunCommand } from "./dialect.ts";

type Send = Extract<RunCommand, { type: "run/send" }>;

/** What the run will look like once the host has taken `command`. Folding a command twice changes nothing. */
export function foldRun(run: RunState | undefined, command: RunCommand): RunState | undefined {
  switch (command.type) {
    case "run/send":
      return foldSend(run, command);
    case "run/edit":
    case "run/reload": {
      const trigger = command.type === "run/edit" ? "message-edit" : "message-reload";
      const messages = command.type === "run/edit" ? [command.message] : [];
      const dispatch = { trigger, messages, rollbackTo: command.runAnchorMessageId } as const;
      if (run?.status !== "running") return start(run, command.runId, dispatch);
      return run.runId === command.runId && run.dispatching?.trigger === trigger
        ? run
        : { ...run, stopping: { reason: trigger }, nextDispatch: dispatch };
    }
    case "run/dequeue":
      return run && withoutMessage(run, command.messageId);
    case "run/stop":
      return run?.status === "running" && run.runId === command.runId ? { ...run, stopping: { reason: "stop" } } : run;
    case "run/continue": {
      if (run?.status !== "stopped" && run?.status !== "error") return run;
      const dispatch = { trigger: run.status === "error" ? "error-continue" : "stop-continue" } as const;
      return start({ ...run, steerQueue: [] }, run.runId, { ...dispatch, messages: run.steerQueue });
    }
    case "run/input": {
      if (!run?.inputRequests) return run;
      const { requestId, response } = command;
      const answer = { response: response as InputResponse };
      const inputRequests = run.inputRequests.map((open) => (open.id === requestId ? { ...open, ...answer } : open));
      const answered = { ...run, inputRequests };
      return openRequests(answered).length > 0 ? answered : { ...answered, status: "running" };
    }
    default:
      return run;
  }
}

function start(run: RunState | undefined, runId: string, dispatching: Dispatch): RunState {
  return {
    runId: run?.runId ?? runId,
    epoch: (run?.epoch ?? 0) + 1,
    status: "running",
    queue: run?.queue ?? [],
    steerQueue: run?.steerQueue ?? [],
    dispatching,
  };
}

function foldSend(run: RunState | undefined, send: Send): RunState | undefined {
  const id = "message" in send ? send.message.id : send.messageId;
  const known = waitingMessages(run).find((message) => message.id === id);
  const message = "message" in send ? send.message : known;
  if (!message || run?.dispatching?.messages.includes(known ?? message)) return run;
  if (!run) return start(run, send.runId, { trigger: "message-send", messages: [message] });

  const lane = send.behavior === "steer" || send.behavior === "preempt" ? "steerQueue" : "queue";
  const rest = withoutMessage(run, id);
  if (run.status !== "running" && lane === "steerQueue") {
    return start({ ...rest, steerQueue: [] }, run.runId, { trigger: "steer", messages: [...rest.steerQueue, message] });
  }
  const parked = run.status === "stopped" || run.status === "error";
  if (parked && waitingMessages(run).length === 0) {
    return start(run, run.runId, { trigger: "message-send", messages: [message] });
  }
  const index =
    indexFor(rest[lane], send) ?? (known && run[lane].includes(known) ? run[lane].indexOf(known) : undefined);
  return { ...rest, [lane]: rest[lane].toSpliced(index ?? rest[lane].length, 0, message) };
}

function indexFor(lane: readonly UserMessage[], { insertAfter, insertBefore }: Placement): number | undefined {
  if (insertAfter === null) return 0;
  if (insertBefore === null) return lane.length;
  const anchor = lane.findIndex(({ id }) => id === (insertAfter ?? insertBefore));
  if (anchor < 0) return undefined;
  return insertAfter === undefined ? anchor : anchor + 1;
}
