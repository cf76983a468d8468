import { childOf, listen } from "../../io/signals.ts";
import type { WindowLink } from "../../model/backend.ts";
import { EMPTY_WINDOW, FIRST_WINDOW, type MessageWindow, type WindowRequest } from "../../model/thread.ts";
import { diff } from "../../statewire/wire/diff.ts";
import { cacheWindow, shapeOf } from "../threads/caching.ts";
import type { Thread } from "../threads/thread.ts";
import type { Pacer } from "./pacer.ts";

const LOCAL_WAIT_MS = 150;

const same = (a: WindowRequest, b: WindowRequest) => diff(a, b).length === 0;

/** The messages that one view has mounted: from the host when it has answered, and from the cache until then. */
export class ShownWindow {
  content: MessageWindow = EMPTY_WINDOW;
  /** The host has not answered yet. */
  loading: boolean;
  readonly #thread: Thread;
  readonly #signal: AbortSignal;
  readonly #publish: Pacer;
  #request: WindowRequest;
  #onLoaded?: () => void;
  #live?: { readonly window: WindowLink; readonly signal: AbortSignal; caching?: AbortController };

  constructor(thread: Thread, request: WindowRequest, signal: AbortSignal, publish: Pacer) {
    this.loading = !thread.fresh;
    this.#thread = thread;
    this.#request = request;
    this.#signal = signal;
    this.#publish = publish;
  }

  async open(): Promise<void> {
    listen([this.#thread.tether.tied], this.#signal, () => this.#follow());
    this.#follow();
    if (this.loading) await (this.#thread.server?.driver.local ? this.#awaitLocal() : this.#readCache());
  }

  move(request: WindowRequest): void {
    if (same(request, this.#request)) return;
    this.#request = request;
    if (this.#thread.link.status !== "connected") this.loading = true;
    if (this.#live) {
      this.#live.caching?.abort();
      this.#live.caching = undefined;
      this.#live.window.move(request);
    }
    if (this.loading) this.#readCache().catch(this.#thread.home.env.report);
  }

  /** A local thread has no cache, and its host is as quick as one, unless it has to ask its model something first. */
  #awaitLocal(): Promise<void> {
    return new Promise((resolve) => {
      const cancel = this.#thread.home.env.runtime.after(LOCAL_WAIT_MS, resolve);
      this.#onLoaded = () => {
        cancel();
        resolve();
      };
    });
  }

  async #readCache(): Promise<void> {
    const request = this.#request;
    const cached = await this.#thread.home.env.store.cache.read(this.#thread.key, request);
    if (!cached || !this.loading || request !== this.#request) return;
    this.content = cached;
    this.#publish.now();
  }

  #follow(): void {
    const tied = this.#thread.tether.tied.get();
    this.#live = undefined;
    if (!tied || this.#signal.aborted) return;
    const life = childOf(this.#signal);
    tied.signal.addEventListener("abort", () => life.abort(), { signal: life.signal });
    const window = tied.link.window(this.#request, life.signal);
    this.#live = { window, signal: life.signal };
    listen([window.content], life.signal, () => this.#take());
    // After a move made offline, the host's answer may be what the link had all along.
    listen(
      [tied.link.link],
      life.signal,
      () => this.loading && this.#thread.link.status === "connected" && this.#take(),
    );
    this.#take();
  }

  #take(): void {
    const live = this.#live;
    const content = live?.window.content.get();
    if (!live || !content) return;
    const grew = !this.loading && shapeOf(content) === shapeOf(this.content);
    if (this.loading) this.#onLoaded?.();
    this.content = content;
    this.loading = false;
    if (grew) this.#publish.soon();
    else this.#publish.now();
    if (live.caching) return;
    live.caching = childOf(live.signal);
    // Every attached thread caches its first window already.
    if (this.#thread.server?.driver.local || same(this.#request, FIRST_WINDOW)) return;
    cacheWindow(this.#thread, this.#request, live.window, live.caching.signal);
  }
}
