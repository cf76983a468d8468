import type { RunNews } from "../../agent/listing.ts";
import type { AgentStore } from "../../agent/store.ts";
import { ThreadHost, type ThreadHostOptions } from "../../agent/thread-host.ts";
import { backoffMs } from "../../io/backoff.ts";
import { delay, systemRuntime } from "../../io/runtime.ts";
import type { HostEngine } from "../../statewire/host/engine.ts";
import { type CellHome, notify, type ThreadNotice } from "./home.ts";

const NEWS_BACKOFF = { firstMs: 250, maxMs: 10_000 };
const NEWS_ATTEMPTS = 8;

/** One thread, which stays awake while it runs and tells the list of each change in its run. */
export class ThreadCell {
  readonly #id: string;
  readonly #home: CellHome;
  readonly #store: AgentStore;
  readonly #host: ThreadHost;
  #news: RunNews | undefined;
  #telling: Promise<void> = Promise.resolve();
  #endRun: (() => void) | undefined;

  constructor(id: string, home: CellHome, options: ThreadHostOptions) {
    this.#id = id;
    this.#home = home;
    this.#store = options.store;
    this.#host = new ThreadHost({ ...options, onListed: (row) => this.#publish(row) });
  }

  get engine(): HostEngine {
    return this.#host.thread(this.#id);
  }

  async hear(notice: ThreadNotice): Promise<boolean> {
    if (notice === "delete") {
      await this.#host.remove(this.#id);
      this.#news = undefined;
      this.#setRunning(false);
    }
    const [row] = await this.#store.list();
    if (notice === "recheck" && !this.#endRun) {
      // Nothing runs here, so a row that says otherwise was cut off.
      const stored = { ...row, id: this.#id, activity: row?.activity === "running" ? "error" : row?.activity } as const;
      this.#publish(this.#news ?? stored);
    }
    return row !== undefined;
  }

  async close(): Promise<void> {
    await this.#host.close();
    this.#setRunning(false);
  }

  #publish({ id, title, activity }: RunNews): void {
    const news = { id, title, activity };
    this.#news = news;
    this.#telling = this.#telling.then(() => this.#tell(news));
    this.#home.keepAwake(this.#telling);
    this.#setRunning(activity === "running");
  }

  /** Gives way to later news, which says all that this would have. */
  async #tell(news: RunNews): Promise<void> {
    for (let attempt = 1; this.#news === news; attempt++) {
      try {
        return void (await notify(this.#home, null, news));
      } catch (error) {
        if (attempt === NEWS_ATTEMPTS) return console.error("The thread list could not be told of a run:", error);
        await delay(systemRuntime, backoffMs(systemRuntime, NEWS_BACKOFF, attempt));
      }
    }
  }

  #setRunning(running: boolean): void {
    if (running === (this.#endRun !== undefined)) return;
    this.#endRun?.();
    this.#endRun = undefined;
    if (!running) return;
    this.#home.keepAwake(
      new Promise((resolve) => {
        this.#endRun = resolve;
      }),
    );
  }
}
