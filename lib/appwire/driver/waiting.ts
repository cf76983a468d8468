import type { UserMessage } from "../../model/message.ts";
import { messageIdOf } from "../mutation-id.ts";
import { fromInput } from "../thread/input.ts";
import type { Input, PendingMutation, Queue } from "../wire.ts";

/** `leaving` has left the hub's queue, to run or because somebody cancelled it. */
export type Lane = "start" | "steer" | "queue" | "leaving";

export type InTransit = { readonly message: UserMessage; readonly lane: Lane; readonly turnId?: string };

export const laneOf = (method: string): Lane =>
  method === "turn/start" ? "start" : method === "turn/queue" ? "queue" : "steer";

/**
 * The messages that a hub has accepted and not yet recorded. It announces only its queue, and takes a message off
 * that before recording it, so the rest are remembered here until they show, or a later read rules them out.
 */
export class Waiting {
  /** The hub's queue, in order. */
  queued: readonly { readonly entryId: string; readonly message: UserMessage }[] = [];
  revision = 0;
  readonly #inTransit = new Map<string, InTransit & { readonly since: number }>();
  #clock = 0;

  /** The moment to pass to `replace`, taken before the read is sent. */
  mark(): number {
    return ++this.#clock;
  }

  inTransit(...lanes: Lane[]): InTransit[] {
    return [...this.#inTransit.values()].filter(({ lane }) => lanes.includes(lane));
  }

  find(id: string): UserMessage | undefined {
    return this.#inTransit.get(id)?.message ?? this.queued.find(({ message }) => message.id === id)?.message;
  }

  accept(entry: InTransit): void {
    const { id } = entry.message;
    if (entry.lane === "queue" && this.find(id)) return;
    this.forget(id);
    this.#inTransit.set(id, { ...entry, since: this.#clock });
  }

  forget(id: string): void {
    this.#inTransit.delete(id);
    this.queued = this.queued.filter(({ message }) => message.id !== id);
  }

  forgetRecorded(isRecorded: (id: string) => boolean): void {
    for (const id of this.#inTransit.keys()) if (isRecorded(id)) this.#inTransit.delete(id);
  }

  setQueue(queue: Queue, pending: readonly PendingMutation[] = []): void {
    this.revision = queue.revision ?? 0;
    const left = new Map(this.queued.map(({ message }) => [message.id, message]));
    this.queued = (queue.ids ?? []).flatMap((entryId, index) => {
      const mutationId = queue.clientMutationIds?.[index];
      const id = mutationId ? messageIdOf(mutationId) : entryId;
      const known = left.get(id) ?? this.#inTransit.get(id)?.message;
      left.delete(id);
      if (this.#inTransit.get(id)?.lane !== "steer") this.#inTransit.delete(id);
      const input = () =>
        pending.find((entry) => entry.clientMutationId === mutationId)?.input ?? inputAt(queue, index);
      return { entryId, message: known ?? fromInput(id, input()) };
    });
    for (const [id, message] of left) {
      if (!this.#inTransit.has(id)) this.#inTransit.set(id, { message, lane: "leaving", since: this.#clock });
    }
  }

  /** Takes a read's word for all that was known before `mark`. */
  replace(queue: Queue, pending: readonly PendingMutation[], mark: number): void {
    const queuedBefore = new Set(this.queued.map(({ message }) => message.id));
    this.setQueue(queue, pending);
    const before = new Map(this.#inTransit);
    for (const [id, { since }] of before) if (since < mark || queuedBefore.has(id)) this.#inTransit.delete(id);
    for (const { clientMutationId, method, input, projectionState, turnId } of pending) {
      const id = messageIdOf(clientMutationId);
      const message = before.get(id)?.message ?? (input && fromInput(id, input));
      if (!message || projectionState !== "pending" || queue.clientMutationIds?.includes(clientMutationId)) continue;
      const lane = method === "turn/queue" ? "leaving" : laneOf(method);
      this.#inTransit.set(id, { message, lane, turnId, since: 0 });
    }
  }
}

function inputAt(queue: Queue, index: number): Input[] {
  const names = [...(queue.commandNames?.[index] ?? []), ...(queue.skillNames?.[index] ?? [])];
  const text = queue.texts?.[index] || (names.length > 0 ? "" : (queue.preview?.[index] ?? ""));
  return [...names.map((name) => ({ type: "command", name }) as const), { type: "text", text }];
}
