import type { WindowLink } from "../../model/backend.ts";
import { EMPTY_WINDOW, isSameWindow, MAIN_NS, type MessageWindow, type WindowRequest } from "../../model/thread.ts";
import { Cell } from "../../model/watchable.ts";
import { WindowCutter } from "../thread/window.ts";
import type { Attached } from "./actions.ts";
import type { Hub } from "./hub.ts";
import { timelineOf } from "./run.ts";
import { Session } from "./session.ts";

/** Keeps a window filled from a thread, or from one of its delegates, reading older pages as it needs them. */
export class HubWindow implements WindowLink {
  readonly content = new Cell<MessageWindow | undefined>(undefined);
  readonly #hub: Hub;
  readonly #attached: () => Attached | undefined;
  readonly #signal: AbortSignal;
  readonly #cutter = new WindowCutter();
  #request: WindowRequest;
  #delegate: { readonly session: Session; readonly end: AbortController } | undefined;

  constructor(hub: Hub, attached: () => Attached | undefined, request: WindowRequest, signal: AbortSignal) {
    this.#hub = hub;
    this.#attached = attached;
    this.#request = request;
    this.#signal = signal;
    signal.addEventListener("abort", () => this.#delegate?.end.abort(), { once: true });
  }

  move(request: WindowRequest): void {
    this.#request = request;
    this.update();
  }

  update(): void {
    if (this.#signal.aborted) return;
    const session = this.#session();
    if (session?.isGone && !session.snapshot) this.content.set(EMPTY_WINDOW);
    if (!session?.snapshot) return;
    const { window, isShort } = this.#cutter.cut(timelineOf(session.snapshot, session.waiting), this.#request);
    if (isShort) void session.loadOlder();
    const held = this.content.get();
    if (!window || isSameWindow(held, window)) return;
    // A new read holds only the latest page. What was on show stays until the rest is back.
    if (!isShort || window.messages.length >= (held?.messages.length ?? 1)) this.content.set(window);
  }

  #session(): Session | undefined {
    const { ns } = this.#request;
    const attached = this.#attached();
    const ref = attached?.work.activity?.delegates.find(({ delegateId }) => delegateId === ns)?.childRef;
    if (this.#delegate?.session.ref !== ref) {
      this.#delegate?.end.abort();
      const end = new AbortController();
      this.#delegate = ref ? { end, session: new Session(this.#hub, ref, () => this.update(), end.signal) } : undefined;
    }
    return ns === MAIN_NS ? attached?.session : this.#delegate?.session;
  }
}
