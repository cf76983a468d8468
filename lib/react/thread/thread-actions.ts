import type { AppendMessage, ThreadMessage } from "@assistant-ui/core";
import type { ExternalThreadProps } from "@assistant-ui/core/store";
import type { ClientOutput } from "@assistant-ui/store";
import type { UserMessage } from "../../model/message.ts";
import { type InputResponse, openRequests, type RunState, type SendBehavior } from "../../model/run.ts";
import { StatewireSendError } from "../../statewire/client/send-error.ts";
import type { Command } from "./dialect.ts";
import type { BranchMetadata, ConvertedState, StopPayload } from "./types.ts";
import { restoreDraft } from "./use-composer-storage.ts";
import { toDraft, toUserMessage } from "./user-message.ts";

export type ActionContext = {
  readonly thread: ClientOutput<"thread">;
  readonly run: RunState | undefined;
  readonly converted: ConvertedState;
  readonly stopPayload?: () => StopPayload;
  send(command: Command): Promise<unknown>;
  onError(error: Error): void;
};

type Queue = NonNullable<ExternalThreadProps["queue"]>;

const branchOf = (message: ThreadMessage | undefined) => message?.metadata.custom.branch as BranchMetadata | undefined;

/** Whether the host certainly has not taken the command. One that its user removed is not wanted back. */
function wasRefused(error: unknown): boolean {
  if (!(error instanceof StatewireSendError)) return false;
  const { fate, cause } = error.failure;
  return fate === "rejected" || (fate === "aborted" && cause !== "removed" && cause !== "unmount");
}

/** What assistant-ui's composer and message actions mean in the runs dialect. */
export class ThreadActions {
  readonly #latest: () => ActionContext;

  constructor(latest: () => ActionContext) {
    this.#latest = latest;
  }

  readonly queue: Omit<Queue, "items" | "steerItems"> = {
    enqueue: (message) => this.#add(message, "queue"),
    steer: (message) => this.#add(message, "steer"),
    move: (messageId, { lane, ...placement }) => {
      const behavior = lane ?? this.#laneOf(messageId);
      this.#dispatch({ type: "run/send", runId: this.#runId(), behavior, messageId, ...placement });
    },
    // A host replaces the queued message that has the same id.
    edit: (id, content) => {
      const replacement = { message: toUserMessage(id, content), runAnchorMessageId: this.#headId() };
      this.#dispatch({ type: "run/send", runId: this.#runId(), behavior: this.#laneOf(id), ...replacement });
    },
    remove: (messageId) => this.#dispatch({ type: "run/dequeue", runId: this.#runId(), messageId }),
  };

  readonly edit = (content: AppendMessage): void => {
    const { sourceId } = content;
    if (sourceId === null) throw new Error("StatewireThread: an edit needs the message that it replaces");
    const message = toUserMessage(crypto.randomUUID(), content);
    const runAnchorMessageId = this.#parentOf(sourceId, content.parentId);
    this.#latest().converted.window?.followHead();
    this.#dispatch({ type: "run/edit", runId: this.#runId(), message, sourceId, runAnchorMessageId }, () =>
      this.#reopenEdit(sourceId, message),
    );
  };

  readonly reload = (parentId: string | null): void => {
    const { messages, window } = this.#latest().converted;
    const source = messages[messages.findIndex(({ id }) => id === parentId) + 1];
    if (!source) throw new Error("StatewireThread: there is no message to reload");
    const runAnchorMessageId = this.#parentOf(source.id, parentId);
    window?.followHead();
    this.#dispatch({ type: "run/reload", runId: this.#runId(), sourceId: source.id, runAnchorMessageId });
  };

  readonly resume = () => this.#dispatch({ type: "run/continue", runId: this.#runId() });

  readonly stop = (): void => {
    const { run, stopPayload, send, onError } = this.#latest();
    if (!run) return;
    const payload = stopPayload ? stopPayload() : {};
    if (!payload || Object.getPrototypeOf(payload) !== Object.prototype) {
      throw new Error("statewire: stopPayload must return a plain object");
    }
    send({ ...payload, type: "run/stop", runId: run.runId, epoch: run.epoch })
      .then((verdict) => this.#takeBack(verdict))
      .catch(onError);
  };

  readonly addToolResult: ExternalThreadProps["onAddToolResult"] = ({ toolCallId, result, isError }) =>
    this.#answer("tool-call", toolCallId, { output: result, isError });

  readonly approve: ExternalThreadProps["onRespondToToolApproval"] = ({ approvalId, approved, reason }) =>
    this.#answer("tool-approval", approvalId, {
      decision: approved ? "approve" : "reject",
      ...(reason && { message: reason }),
    });

  readonly switchToBranch = (id: string): void => {
    const { window } = this.#latest().converted;
    if (window) window.showBranch(id);
    else this.#dispatch({ type: "message/switch-branch", branchId: Number(id) });
  };

  #add(content: AppendMessage, behavior: SendBehavior): void {
    const { run, converted } = this.#latest();
    const parentId = run?.status === "running" ? undefined : converted.window?.leafId;
    const message = { ...toUserMessage(crypto.randomUUID(), content), ...(parentId && { parentId }) };
    const runAnchorMessageId = this.#headId();
    converted.window?.followHead();
    this.#dispatch({ type: "run/send", runId: this.#runId(), behavior, message, runAnchorMessageId }, () =>
      this.#restore([message]),
    );
  }

  #dispatch(command: Command, onRefused?: () => void): void {
    this.#latest()
      .send(command)
      .catch((error) => {
        if (wasRefused(error)) onRefused?.();
        this.#latest().onError(error);
      });
  }

  #answer(type: string, id: string, response: InputResponse): void {
    const { run } = this.#latest();
    const request = openRequests(run).find(
      (open) => open.type === type && (open.id === id || ("toolCallId" in open && open.toolCallId === id)),
    );
    if (!request) throw new Error(`StatewireThread: no open ${type} request for ${id}`);
    this.#dispatch({ type: "run/input", runId: run?.runId, requestId: request.id, response });
  }

  /** The messages that a stopped agent gave back are queued again, and belong in the composer if it is free. */
  async #takeBack(verdict: unknown): Promise<void> {
    const { thread, send, onError } = this.#latest();
    const retracted = Array.isArray(verdict) ? verdict : (verdict as { retracted?: unknown } | undefined)?.retracted;
    if (!Array.isArray(retracted) || !thread.getState().composer.isEmpty) return;
    const dequeued = (retracted as UserMessage[]).map((message) =>
      send({ type: "run/dequeue", runId: this.#runId(), messageId: message.id }).then(
        () => [message],
        (error) => {
          onError(error);
          return [];
        },
      ),
    );
    this.#restore((await Promise.all(dequeued)).flat());
  }

  #restore(messages: readonly UserMessage[]): void {
    const { thread, onError } = this.#latest();
    restoreDraft(thread.composer(), toDraft(messages), onError);
  }

  #reopenEdit(id: string, message: UserMessage): void {
    const { thread } = this.#latest();
    const source = thread.getState().messages.find((shown) => shown.id === id);
    if (!source || source.composer.isEditing) {
      this.#restore([message]);
      return;
    }
    const composer = thread.message({ id }).composer();
    composer.beginEdit();
    composer.setText(toDraft([message]).text);
  }

  /** The first message of a window has a parent that assistant-ui has never seen. */
  #parentOf(id: string, shownParentId: string | null): string | null {
    const { parentId } = this.#latest().converted.messages.find((message) => message.id === id)?.metadata.custom ?? {};
    return typeof parentId === "string" ? parentId : shownParentId;
  }

  #runId(): string {
    return this.#latest().run?.runId ?? crypto.randomUUID();
  }

  #headId(): string | null {
    const { window, messages } = this.#latest().converted;
    return window?.headId ?? messages.at(-1)?.id ?? null;
  }

  #laneOf(id: string): "steer" | "queue" {
    return this.#latest().run?.steerQueue.some((message) => message.id === id) ? "steer" : "queue";
  }
}

/** The ids at a message's fork. Without a window only the one on show has an id, and the others go by number. */
export function branchesOf({ window, messages }: ConvertedState, id: string): readonly string[] {
  if (window) return window.siblingsOf(id);
  const branch = branchOf(messages.find((message) => message.id === id));
  return branch?.siblings.map((sibling) => (sibling === branch.id ? id : String(sibling))) ?? [];
}
