import { ExternalThread, type ExternalThreadProps } from "@assistant-ui/core/store";
import { type ClientOutput, forwardTransformScopes } from "@assistant-ui/store";
import { type ResourceElement, resource, useResource, withKey } from "@assistant-ui/tap";
import { useMemo, useState } from "react";
import type * as message from "../../model/message.ts";
import type * as run from "../../model/run.ts";
import { Documents } from "../../statewire/client/documents.ts";
import { useLatest } from "../../statewire/client/public/use-latest.ts";
import type * as dialect from "./dialect.ts";
import type * as api from "./options.ts";
import { symbolStatewireExtras } from "./options.ts";
import { type ActionContext, branchesOf, ThreadActions } from "./thread-actions.ts";
import type * as types from "./types.ts";
import { useComposerStorage } from "./use-composer-storage.ts";
import { useContextSync } from "./use-context-sync.ts";
import { useGeneration } from "./use-generation.ts";
import { useRunClient } from "./use-run-client.ts";
import { toQueueItem } from "./user-message.ts";

const NO_REQUESTS: readonly dialect.InputRequestState[] = [];
const NO_STORAGE = resource((): types.ComposerStorage | undefined => undefined)();

function useStatewireThread<T>(options: api.Options<T>): ClientOutput<"thread"> {
  const { converter, capabilities = {}, adapters = {}, stopPayload, onError = console.error } = options;
  const { client, send, run, runs, pendingCommands, status } = useRunClient(options);
  const { connection, documents, invoke, isBusy, outbox } = client;
  const replicated = client.state ?? options.initialState;

  const converted = useMemo(() => {
    const { mounted } = documents ?? Documents.EMPTY;
    const isSending = pendingCommands.length > 0;
    return converter(replicated, { pendingCommands, isSending, connection, runs, documents, mounted, invoke });
  }, [converter, replicated, pendingCommands, connection, runs, documents, invoke]);
  const { messages, window } = converted;
  const state = converted.state === undefined ? replicated : converted.state;

  const extras = useMemo(
    (): api.Extras => ({
      [symbolStatewireExtras]: true,
      sendCommand: send,
      reconnect: connection.reconnect,
      inputRequests: runs.inputRequests ?? NO_REQUESTS,
      ...{ connection, documents, invoke, state, status, isBusy, runs, outbox },
    }),
    [send, connection, documents, invoke, state, status, isBusy, runs, outbox],
  );

  const [actions] = useState(() => new ThreadActions((): ActionContext => latest()));
  const queue = useMemo(
    () => ({
      ...actions.queue,
      items: runs.queue.map(toQueueItem),
      steerItems: runs.steerQueue.map(toQueueItem),
    }),
    [actions, runs],
  );
  const branches = { getBranches: (id: string) => branchesOf(converted, id), switchToBranch: actions.switchToBranch };

  const generation = useGeneration(messages[0]?.id, (): ClientOutput<"thread"> => latest().thread);
  const thread = useResource(
    withKey(
      generation,
      ExternalThread({
        messages,
        state: state as ExternalThreadProps["state"],
        extras,
        queue,
        isRunning: run?.status === "running",
        isLoading: status === "loading",
        hasEarlier: window?.loadEarlier !== undefined,
        onLoadEarlier: async () => window?.loadEarlier?.(),
        canResume: run?.status === "stopped" || run?.status === "error",
        onCancel: actions.stop,
        onAddToolResult: actions.addToolResult,
        onRespondToToolApproval: actions.approve,
        ...(capabilities.edit && { onEdit: actions.edit }),
        ...(capabilities.reload && { onReload: actions.reload }),
        ...(capabilities.continue && { onResume: actions.resume }),
        ...((window || capabilities.unstable_switchBranch) && { branches }),
        attachmentAdapter: adapters.attachments,
        speechAdapter: adapters.speech,
        feedbackAdapter: adapters.feedback,
      }),
    ),
  );
  const latest = useLatest({ thread, run, converted, stopPayload, send, onError });

  useComposerStorage(useResource(options.storage?.composer ?? NO_STORAGE), thread, onError);
  useContextSync(options.contextSync && client.setContext, options.offers?.[0]?.name);
  return thread;
}

forwardTransformScopes(useStatewireThread, ExternalThread({ messages: [] }).hook);

/**
 * Binds a Statewire that speaks the runs dialect to an assistant-ui thread.
 *
 * @example
 * const config = AuiConfig({ thread: StatewireThread({ transport, initialState, converter }) });
 */
export const StatewireThread = resource(useStatewireThread) as <T>(
  options: api.Options<T>,
) => ResourceElement<ClientOutput<"thread">>;

type CommandOf<Type> = Extract<dialect.RunCommand, { type: Type }>;

export declare namespace StatewireThread {
  type Options<T> = api.Options<T>;
  type Transport<T> = api.Transport<T>;
  type StateConverter<T> = api.StateConverter<T>;
  type ConnectionMetadata = api.ConnectionMetadata;
  type Extras = api.Extras;
  type State = types.ConvertedState;
  type ThreadStatus = types.ThreadStatus;
  type BranchMetadata = types.BranchMetadata;
  type ComposerDraft = types.ComposerDraft;
  type ComposerStorage = types.ComposerStorage;
  type MaterializeEffects = types.MaterializeEffects;
  type StopPayload = types.StopPayload;

  type Runs = dialect.Runs;
  type RunsState = dialect.RunsState;
  type RunState = dialect.RunState;
  type RunStatus = run.RunStatus;
  type RunsDispatch = dialect.Dispatch;
  type RunsStopping = NonNullable<run.RunState["stopping"]>;
  type RunsError = dialect.RunError;
  type RunsQueueEntry = dialect.QueueEntry;
  type RunsHeldEntry = dialect.HeldEntry;
  type RunsInputOutcome = dialect.InputOutcome;
  type RunQueueItem = Pick<message.UserMessage, "id" | "parts" | "metadata">;
  type ToolCallInputRequest = dialect.ToolInputRequest<"tool-call">;
  type ToolApprovalInputRequest = dialect.ToolInputRequest<"tool-approval">;
  type CustomInputRequest = dialect.CustomInputRequest;
  type InputRequest = dialect.InputRequest;
  type InputRequestState = dialect.InputRequestState;
  type InputResponse = dialect.InputResponse;

  type TextPart = message.TextPart;
  type FilePart = message.FilePart;
  type UserMessage = message.UserMessage;
  type Placement = run.Placement;
  type RunSendBehavior = run.SendBehavior;
  type Command = dialect.Command;
  type RunCommand = dialect.RunCommand;
  type RunSendCommand = CommandOf<"run/send">;
  type RunDequeueCommand = CommandOf<"run/dequeue">;
  type RunEditCommand = CommandOf<"run/edit">;
  type RunReloadCommand = CommandOf<"run/reload">;
  type RunContinueCommand = CommandOf<"run/continue">;
  type RunInputCommand = CommandOf<"run/input">;
  type SwitchBranchCommand = dialect.SwitchBranchCommand;
}
