import { FIRST_WINDOW, MAX_WINDOW_SIDE } from "../../lib/model/thread.ts";
import { Cell } from "../../lib/model/watchable.ts";
import { showsHead, windowAfter, windowAround } from "../../lib/react/thread/convert-window.ts";
import type { ThreadLink } from "../../lib/react/worker/thread-link.ts";

/** Scroll positions are fractional, and their limits are rounded. */
const AT_END_PX = 4;
/** How near an edge of the window the reader gets before it slides. */
const SLIDE_PX = 600;

/**
 * Keeps a log at its end while the reader is there, and slides the thread's window as they leave. What they are
 * reading stays put by the browser's own scroll anchoring.
 */
export class Scroller {
  readonly following: Cell<boolean>;
  readonly #link: ThreadLink;
  readonly #sizes = new ResizeObserver(() => this.#log && this.#resized(this.#log));
  #log: HTMLElement | undefined;
  #top = 0;

  constructor(link: ThreadLink) {
    this.#link = link;
    this.following = new Cell(link.target.get() === undefined);
  }

  /** A ref for the log, whose one child holds all its content. */
  readonly attach = (log: HTMLElement | null): (() => void) | undefined => {
    if (!log) return undefined;
    this.#log = log;
    const listening = new AbortController();
    const options = { signal: listening.signal, passive: true };
    log.addEventListener("scroll", () => this.#scrolled(log), options);
    // The wheel's scroll event comes a frame later, by when a token may have pulled the log down again.
    log.addEventListener("wheel", ({ deltaY }) => deltaY < 0 && log.scrollTop > 0 && this.#leave(), options);
    log.addEventListener("click", ({ target }) => (target as Element).closest("summary") && this.#leave(), options);
    this.#sizes.observe(log);
    this.#sizes.observe(log.firstElementChild as Element);
    const stops = [
      this.#link.target.subscribe(() => this.#showTarget(log)),
      this.#link.transcript.subscribe(() => requestAnimationFrame(() => this.#showTarget(log))),
    ];
    return () => {
      listening.abort();
      this.#sizes.disconnect();
      for (const stop of stops) stop();
    };
  };

  readonly follow = (): void => {
    this.following.set(true);
    this.#link.target.set(undefined);
    this.#link.window.set(FIRST_WINDOW);
    if (this.#log) this.#toEnd(this.#log);
  };

  readonly keepUp = (): void => {
    const log = this.#log;
    if (!log || !this.following.get() || document.hidden) return;
    // A reader's scroll has its event only with the next frame, and must not be undone before then.
    if (log.scrollTop >= this.#top || gapBelow(log) <= AT_END_PX) this.#toEnd(log);
    // The frame may yet lay out what was skipped and come to the old size, which only a new observation reports.
    this.#sizes.unobserve(log);
    this.#sizes.observe(log);
  };

  /** Anchors the window, or each new message would push an old one out from under the reader. */
  #leave(): void {
    if (!this.following.get()) return;
    this.following.set(false);
    const { messages, more } = this.#link.view.get();
    const first = messages[0];
    if (first && !this.#link.window.get().at) {
      this.#link.window.set({ ...windowAround(first.id), ...(more.before && { before: 1 }) });
    }
  }

  #toEnd(log: HTMLElement): void {
    log.scrollTop = log.scrollHeight;
    this.#top = log.scrollTop;
  }

  #resized(log: HTMLElement): void {
    this.#showTarget(log);
    if (this.following.get()) this.#toEnd(log);
    else if (gapBelow(log) <= AT_END_PX) this.#reachedEnd();
    this.#slide(log);
  }

  #scrolled(log: HTMLElement): void {
    const moved = log.scrollTop - this.#top;
    this.#top = log.scrollTop;
    if (moved === 0) return;
    if (gapBelow(log) > AT_END_PX) {
      if (moved < 0) this.#leave();
    } else if (moved > 0 && !this.following.get()) this.#reachedEnd();
    this.#slide(log);
  }

  #reachedEnd(): void {
    const view = this.#link.view.get();
    if (this.#link.target.get() || view.loading || !showsHead(view)) return;
    this.follow();
  }

  #slide(log: HTMLElement): void {
    const { messages, more } = this.#link.view.get();
    const [first, last] = [messages[0], messages.at(-1)];
    if (!first || !last || this.#link.target.get()) return;
    const { window } = this.#link;
    if (this.following.get()) {
      const request = window.get();
      const short = more.before && log.scrollHeight <= log.clientHeight && request.before === messages.length;
      if (short) window.set({ ...request, before: Math.min(MAX_WINDOW_SIDE, 2 * request.before) });
    } else if (more.before && log.scrollTop < SLIDE_PX) {
      // A browser anchors nothing while the log is at its very top.
      if (log.scrollTop < 1) log.scrollTop = this.#top = 1;
      if (window.get().at !== first.id || window.get().before === 1) window.set(windowAround(first.id));
    } else if (more.after && gapBelow(log) < SLIDE_PX && window.get().at !== last.id) {
      window.set(windowAfter(last.id));
    }
  }

  #showTarget(log: HTMLElement): void {
    const id = this.#link.target.get();
    if (id === undefined) return;
    this.following.set(false);
    const message = log.querySelector<HTMLElement>(`[data-message-id="${CSS.escape(id)}"]`);
    const { loading, messages } = this.#link.view.get();
    if (!message) {
      if (!loading && messages.length === 0) this.follow();
      return;
    }
    log.scrollTop += message.getBoundingClientRect().top - log.getBoundingClientRect().top - log.clientHeight / 4;
    this.#top = log.scrollTop;
    message.dataset.found = "";
    this.#link.target.set(undefined);
  }
}

const gapBelow = (log: HTMLElement) => log.scrollHeight - log.clientHeight - log.scrollTop;
