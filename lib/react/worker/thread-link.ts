import { EMPTY_DRAFT } from "../../model/attachment.ts";
import type { RunParams } from "../../model/run.ts";
import { EMPTY_WINDOW, FIRST_WINDOW, MAIN_NS, type ThreadKey, type WindowRequest } from "../../model/thread.ts";
import {
  type Offer,
  THREAD_PORT_PREFIX,
  type ThreadCommands,
  type ThreadContext,
  type ThreadView,
} from "../../model/view.ts";
import { Cell, type Watchable } from "../../model/watchable.ts";
import { windowAround } from "../thread/convert-window.ts";
import { keepsLiveText, sameTranscript, type TranscriptView } from "./transcript.ts";
import { type Call, type OpenLink, untilAnswered, type WorkerLink } from "./worker-link.ts";

type OfferParams = RunParams & { "queue/take-back": { readonly messageId: string } };

export type ThreadLinkOptions = {
  /** A new thread, whose port opens once the worker knows of it. */
  readonly created?: Promise<unknown>;
  /** A message to open at, in place of the head. */
  readonly at?: string;
  /** A subagent's namespace, to read in place of the conversation. */
  readonly ns?: string;
  /** Puts off a task until what the view has now is on screen. */
  readonly afterPaint?: (task: () => void) => void;
};

const UNSEEN: ThreadView = {
  ...EMPTY_WINDOW,
  status: "ready",
  runs: [],
  headId: null,
  capabilities: [],
  settings: {},
  link: { status: "connecting" },
  fresh: false,
  loading: true,
  outbox: [],
  draft: EMPTY_DRAFT,
};

/** A view's link to one thread. It can be shown and written to before the worker has answered. */
export class ThreadLink {
  readonly key: ThreadKey;
  readonly ready: Promise<void>;
  readonly view: Watchable<ThreadView>;
  /** Leaves out the tokens of the live reply. */
  readonly transcript: Watchable<TranscriptView>;
  readonly window: Cell<WindowRequest>;
  /** The message to scroll to once it is mounted. */
  readonly target: Cell<string | undefined>;
  readonly call: Call<ThreadCommands>;
  readonly #link: WorkerLink<ThreadView, ThreadCommands, ThreadContext>;
  #visible = true;
  #offers: Promise<unknown> = Promise.resolve();

  constructor(open: OpenLink, key: ThreadKey, { created, at, ns = MAIN_NS, afterPaint }: ThreadLinkOptions = {}) {
    this.key = key;
    this.window = new Cell(at ? windowAround(at) : ns === MAIN_NS ? FIRST_WINDOW : { ...FIRST_WINDOW, ns });
    this.target = new Cell(at);
    const initial = created ? { ...UNSEEN, fresh: true, loading: false } : UNSEEN;
    this.#link = open(THREAD_PORT_PREFIX + key, {
      initial,
      context: this.#context(),
      unreachable: (view, problem) => ({ ...view, link: { status: "stopped", problem } }),
      after: created,
    });
    this.ready = this.#link.ready;
    this.view = this.#link;
    this.call = this.#link.call;

    const transcript = new Cell<TranscriptView>(initial);
    this.transcript = transcript;
    const isBehind = () => !sameTranscript(transcript.get(), this.view.get());
    const catchUp = () => isBehind() && transcript.set(this.view.get());
    this.view.subscribe(() => {
      if (!isBehind()) return;
      // To end a reply takes assistant-ui several frames' time, which its last words need not wait for.
      if (afterPaint && keepsLiveText(transcript.get(), this.view.get())) afterPaint(catchUp);
      else transcript.set(this.view.get());
    });
    this.window.subscribe(() => this.#link.setContext(this.#context()));
  }

  #context(): ThreadContext {
    return { window: this.window.get(), visible: this.#visible };
  }

  setVisible(visible: boolean): void {
    if (visible === this.#visible) return;
    this.#visible = visible;
    this.#link.setContext(this.#context());
  }

  jumpTo(messageId: string): void {
    this.target.set(messageId);
    this.window.set(windowAround(messageId));
  }

  /**
   * Resolves once the command is in the outbox, on disk. Offers go one at a time, so that one made again after
   * a dead port cannot fall behind a later one.
   */
  offer<Method extends keyof OfferParams>(method: Method, params: OfferParams[Method] & Partial<Offer>): Promise<void> {
    const offerId = "message" in params ? params.message.id : crypto.randomUUID();
    const offer = { ...params, offerId, instanceId: this.view.get().instanceId };
    const answered = this.#offers.then(() => untilAnswered(() => this.call(method, offer as never)));
    this.#offers = answered.catch(() => {});
    return answered.then(() => {});
  }

  /** Lets go of the thread, once what was sent to it has been answered. */
  async close(): Promise<void> {
    this.setVisible(false);
    await this.#offers;
    this.#link.close();
  }
}
