import { type Attachment, attachmentPart } from "../../model/attachment.ts";
import { LIMITS } from "../../model/limits.ts";
import type { UserMessage } from "../../model/message.ts";
import { ProblemError } from "../../model/problem.ts";
import type { SendBehavior } from "../../model/run.ts";
import type { ThreadSetup } from "../../model/thread.ts";
import { Cell } from "../../model/watchable.ts";
import { leafOf } from "../thread/convert-window.ts";
import type { ThreadLink } from "./thread-link.ts";
import { untilAnswered } from "./worker-link.ts";

export type DraftState = {
  readonly text: string;
  /** This very text is on its way to the worker. It stays on show until the worker has stored it. */
  readonly offered: boolean;
  readonly setup: ThreadSetup;
};

/** What the user is writing to a thread. Each change goes to the worker, which shares it with other views. */
export class Draft {
  readonly state = new Cell<DraftState>({ text: "", offered: false, setup: {} });
  /** The id of the last message that this view sent. */
  readonly sent = new Cell<string | undefined>(undefined);
  readonly #thread: ThreadLink;
  readonly #id = crypto.randomUUID();
  readonly #pending = new Set<Promise<unknown>>();
  readonly #attaching = new Set<Promise<unknown>>();
  readonly #offeredAttachments = new Set<string>();
  #seen: { text: string; setup?: ThreadSetup } = { text: "" };
  #edits = 0;

  constructor(thread: ThreadLink) {
    this.#thread = thread;
    thread.view.subscribe(() => this.#takeNews());
  }

  type(text: string): Promise<void> {
    this.#edits++;
    this.#update({ text, offered: false });
    // Repeated after a dead port, a write could land behind the send of its text, and bring that back.
    return this.#write(() => (this.state.get().offered ? {} : { text: this.state.get().text }));
  }

  choose(choice: ThreadSetup): Promise<void> {
    this.#update({ setup: { ...this.state.get().setup, ...choice } });
    return this.#write(() => ({ setup: this.state.get().setup }));
  }

  /** Adds a chip. A send waits for it. */
  attach(kind: Attachment["kind"], name: string, dataUrl: Promise<string>): Promise<void> {
    const stored = dataUrl.then((url) => this.#thread.call("draft/attach", { kind, name, dataUrl: url }));
    return track(this.#attaching, stored);
  }

  /** Resolves once the message is stored. If the worker refuses it, its text is in the draft again. */
  async send(behavior: SendBehavior): Promise<void> {
    const { text, offered } = this.state.get();
    if (offered) return;
    if (text.length > LIMITS.messageChars) throw new ProblemError("message-too-large");
    const edits = this.#edits;
    this.#update({ offered: true });
    try {
      await track(this.#pending, this.#offer(text, behavior));
    } catch (error) {
      const since = edits === this.#edits || this.state.get().offered ? "" : this.state.get().text;
      this.type([text, since].filter(Boolean).join("\n\n")).catch(() => {});
      throw error;
    }
    if (edits === this.#edits) this.#update({ text: "", offered: false });
    // The write that stored the message emptied the draft, perhaps of newer text. An offered one is about to go too.
    else if (!this.state.get().offered) await this.type(this.state.get().text);
    this.#takeNews();
  }

  /** Resolves once nothing is on its way to the worker. */
  async settled(): Promise<void> {
    while (this.#pending.size + this.#attaching.size > 0)
      await Promise.allSettled([...this.#pending, ...this.#attaching]);
  }

  async #offer(text: string, behavior: SendBehavior): Promise<void> {
    if (this.#attaching.size > 0) await Promise.all(this.#attaching);
    const view = this.#thread.view.get();
    const attachments = view.draft.attachments.filter(({ id }) => !this.#offeredAttachments.has(id));
    const parts = [...attachments.map(attachmentPart), ...(text.trim() ? [{ type: "text", text } as const] : [])];
    if (parts.length === 0) return;
    // A stale cache also ends short of the head, and to go on from there would fork the thread.
    const isChosen = this.#thread.window.get().at !== undefined && !view.loading;
    const parentId = isChosen && view.status !== "running" ? leafOf(view) : undefined;
    const message: UserMessage = { id: crypto.randomUUID(), role: "user", parts, ...(parentId && { parentId }) };
    const runId = view.runs[0]?.runId ?? crypto.randomUUID();
    const runAnchorMessageId = view.headId;
    for (const { id } of attachments) this.#offeredAttachments.add(id);
    try {
      await this.#thread.offer("run/send", { runId, behavior, message, runAnchorMessageId, fromDraft: true });
      this.sent.set(message.id);
    } finally {
      for (const { id } of attachments) this.#offeredAttachments.delete(id);
    }
  }

  async #write(change: () => { text?: string; setup?: ThreadSetup }): Promise<void> {
    const written = untilAnswered(() => this.#thread.call("draft/write", { by: this.#id, ...change() }));
    await track(this.#pending, written);
    this.#takeNews();
  }

  /** While a change of ours is on its way, the worker's draft is older than this one. */
  #takeNews(): void {
    if (this.#pending.size > 0) return;
    const { draft, draftBy } = this.#thread.view.get();
    const seen = this.#seen;
    this.#seen = draft;
    if (draft.text !== seen.text && draftBy !== this.#id) this.#update({ text: draft.text });
    if (draft.setup && draft.setup !== seen.setup) this.#update({ setup: draft.setup });
  }

  #update(change: Partial<DraftState>): void {
    this.state.set({ ...this.state.get(), ...change });
  }
}

async function track(tasks: Set<Promise<unknown>>, task: Promise<unknown>): Promise<void> {
  tasks.add(task);
  try {
    await task;
  } finally {
    tasks.delete(task);
  }
}
