import type { ChatStatus, ChatState as SdkState, UIMessage } from "ai";
import { isRecord } from "../../statewire/wire/json.ts";
import { plain, syncIndex } from "./sync.ts";
import type { ChatState } from "./types.ts";

/** A tool may return what a statewire refuses: a class instance, or an integer that JSON cannot keep exact. */
export function storable(value: unknown): unknown {
  if (typeof value === "bigint" || (Number.isInteger(value) && !Number.isSafeInteger(value))) return String(value);
  if (typeof value === "function") return undefined;
  if (typeof value !== "object" || value === null || value instanceof Date) return value;
  if (Array.isArray(value)) return value.map(storable);
  if (!isRecord(value)) return storable(plain(value));
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, storable(field)]));
}

/** The AI SDK's working state, mirrored into a statewire draft. A chunk costs its own message, not the thread. */
export class MirroredState implements SdkState<UIMessage> {
  readonly #draft: ChatState;
  readonly #throttleMs: () => number | undefined;
  #messages: UIMessage[];
  #mirrored: readonly UIMessage[];
  #error: Error | undefined;
  #pause?: ReturnType<typeof setTimeout>;

  constructor(draft: ChatState, messages: UIMessage[], throttleMs: () => number | undefined) {
    this.#draft = draft;
    this.#messages = messages;
    this.#mirrored = messages;
    this.#throttleMs = throttleMs;
  }

  get status(): ChatStatus {
    return this.#draft.status;
  }

  /** A status never shows ahead of the messages that led to it. */
  set status(status: ChatStatus) {
    this.#mirror();
    this.#draft.status = status;
  }

  get error(): Error | undefined {
    return this.#error;
  }

  set error(error: Error | undefined) {
    this.#error = error;
    // The SDK passes on whatever a transport threw.
    this.#draft.error = error === undefined ? undefined : { message: error?.message ?? String(error) };
  }

  get messages(): UIMessage[] {
    return this.#messages;
  }

  set messages(messages: UIMessage[]) {
    this.#messages = [...messages];
    this.#mirror();
  }

  pushMessage(message: UIMessage): void {
    this.messages = [...this.#messages, message];
  }

  popMessage(): void {
    this.messages = this.#messages.slice(0, -1);
  }

  replaceMessage(index: number, message: UIMessage): void {
    // The SDK changes a streaming message in place. A new identity marks it as changed.
    this.#messages = this.#messages.with(index, { ...message });
    if (this.status !== "streaming" || !this.#pause) this.#mirror();
  }

  snapshot<T>(value: T): T {
    return structuredClone(value);
  }

  #mirror(): void {
    clearTimeout(this.#pause);
    this.#pause = undefined;
    if (this.#mirrored === this.#messages) return;
    const { messages } = this.#draft;
    if (messages.length > this.#messages.length) messages.splice(this.#messages.length);
    for (const [index, message] of this.#messages.entries()) {
      if (message !== this.#mirrored[index]) syncIndex(messages, index, storable(message));
    }
    this.#mirrored = this.#messages;
    const throttleMs = this.#throttleMs();
    if (throttleMs && this.status === "streaming") this.#pause = setTimeout(() => this.#mirror(), throttleMs);
  }
}
