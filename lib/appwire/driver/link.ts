import { blobOf } from "../../io/data-url.ts";
import { anyChange, listen } from "../../io/signals.ts";
import { attachmentIdOf } from "../../model/attachment.ts";
import type { ThreadLink, ThreadToOpen, WindowLink } from "../../model/backend.ts";
import type { LinkState } from "../../model/connection.ts";
import { ProblemError } from "../../model/problem.ts";
import type { ThreadState, WindowRequest } from "../../model/thread.ts";
import { Cell } from "../../model/watchable.ts";
import type { Outbox } from "../../outbox/outbox.ts";
import { reuse } from "../thread/reuse.ts";
import { instanceOf } from "../thread/summary.ts";
import type { Thread } from "../wire.ts";
import { type Attached, threadActions } from "./actions.ts";
import { createSession, creationIn } from "./creation.ts";
import type { Creator } from "./creator.ts";
import { type Hub, SLOW } from "./hub.ts";
import type { ListEdit } from "./list.ts";
import { hubMetaOf } from "./plan.ts";
import { Sender } from "./sender.ts";
import { Session, type Snapshot } from "./session.ts";
import { stateOf } from "./state.ts";
import { HubWindow } from "./window.ts";
import { WorkLists } from "./work.ts";

export type LinkParts = {
  readonly hub: Hub;
  readonly creator: Creator;
  edited(edit: ListEdit): void;
};

/** One open thread: its session, its windows and its sender. */
export class HubLink implements ThreadLink {
  readonly link = new Cell<LinkState>({ status: "connecting" });
  readonly state = new Cell<ThreadState | undefined>(undefined);
  readonly actions: ThreadLink["actions"];
  readonly #parts: LinkParts;
  readonly #thread: ThreadToOpen<Outbox>;
  readonly #signal: AbortSignal;
  readonly #windows = new Set<HubWindow>();
  #attached: (Attached & { readonly sender: Sender; readonly end: AbortController }) | undefined;
  /** The daemon and connection for which tasks and jobs were last listed. */
  #listedFor: readonly unknown[] = [];

  constructor(parts: LinkParts, thread: ThreadToOpen<Outbox>, signal: AbortSignal) {
    const { hub, creator, edited } = parts;
    this.#parts = parts;
    this.#thread = thread;
    this.#signal = signal;
    this.actions = threadActions({
      hub,
      edited,
      attached: () => this.#whenRead(),
      resume: () => this.#resumeForUser(),
    });
    if (signal.aborted) return;
    signal.addEventListener("abort", () => this.#attached?.end.abort(), { once: true });
    listen([hub.link], signal, () => this.#showLink());
    if (creationIn(thread.outbox))
      void createSession(hub, creator, thread, signal).then((ref) => ref && this.#attach(ref));
    else this.#attach(thread.id);
    hub.use(signal);
    this.#showLink();
  }

  reconnect(): void {
    this.#parts.hub.reconnect();
    if (this.#attached?.session.problem) this.#attached.session.refresh();
  }

  window(request: WindowRequest, signal: AbortSignal): WindowLink {
    const end = AbortSignal.any([signal, this.#signal]);
    const window = new HubWindow(this.#parts.hub, () => this.#attached, request, end);
    if (!end.aborted) this.#windows.add(window);
    end.addEventListener("abort", () => this.#windows.delete(window), { once: true });
    window.update();
    return window;
  }

  #attach(ref: string): void {
    if (this.#signal.aborted) return;
    this.#attached?.end.abort();
    const { hub } = this.#parts;
    const { outbox, attachment } = this.#thread;
    const end = new AbortController();
    const session = new Session(hub, ref, (kind) => this.#publish(kind), end.signal);
    const work = new WorkLists(hub, ref, () => this.#publish("changed"), end.signal);
    const load = async (url: string) => {
      const id = attachmentIdOf(url);
      if (id === undefined && !url.startsWith("data:")) throw new ProblemError("attachment-unsupported");
      return id === undefined ? blobOf(url) : attachment(id);
    };
    const sender = new Sender({ hub, outbox, session, load, resume: () => this.#resume(session) }, end.signal);
    session.resumedAs = this.#attached?.session.resumedAs ?? session.resumedAs;
    this.#attached = { session, work, sender, end };
  }

  /** Windows come first, so that a message which leaves the queue is already in the transcript. */
  #publish(kind: "grew" | "changed"): void {
    if (!this.#attached || this.#signal.aborted) return;
    for (const window of this.#windows) window.update();
    if (kind === "grew") return;
    const { session, work, sender } = this.#attached;
    this.state.set(reuse(this.state.get(), stateOf(session, work.lists, this.#parts.hub.hello)));
    this.#showLink();
    sender.poke();

    const { transcript, thread, bootGeneration } = session.current ?? {};
    const listFor = [transcript, thread?.id, bootGeneration, thread?.status.type === "notLoaded"];
    if (thread && listFor.some((part, index) => part !== this.#listedFor[index])) {
      this.#listedFor = listFor;
      work.refresh();
    }
  }

  /** The link counts as connected once the thread has been read on it. */
  #showLink(): void {
    const link = this.#parts.hub.link.get();
    const session = this.#attached?.session;
    let next = link;
    if (link.status === "connected" && session?.problem) {
      next = { status: session.problem.code === "thread-gone" ? "stopped" : "retrying", problem: session.problem };
    } else if (link.status === "connected" && session && !session.isRead) {
      next = { status: "connecting" };
    }
    this.link.set(reuse(this.link.get(), next));
  }

  async #whenRead(): Promise<Attached & { snapshot: Snapshot }> {
    while (this.link.get().status === "connecting" && !this.#signal.aborted) await anyChange([this.link], this.#signal);
    const attached = this.#attached;
    const { snapshot, problem = { code: "unreachable" } } = attached?.session ?? {};
    if (!attached || !snapshot) throw new ProblemError(problem.code, problem.detail);
    return { ...attached, snapshot };
  }

  async #resume(session: Session): Promise<void> {
    const before = session.snapshot?.thread;
    const { thread } = await this.#parts.hub.request<{ thread: Thread }>("thread/resume", { ref: session.ref }, SLOW);
    if (before) session.resumedAs.set(instanceOf(before), instanceOf(thread));
    const { ref = session.ref } = thread.evener;
    if (ref === session.ref) return session.refresh();
    await this.#thread.adopt(ref);
    this.#attach(ref);
  }

  /** The user's resume is the answer that held messages were waiting for. */
  async #resumeForUser(): Promise<void> {
    const { outbox } = this.#thread;
    await this.#resume((await this.#whenRead()).session);
    for (const entry of outbox.entries) {
      const { problem, ...localMeta } = hubMetaOf(entry);
      if (problem?.code === "resume-needed")
        void outbox.update(entry.id, () => ({ held: false, localMeta })).catch(() => {});
    }
  }
}
