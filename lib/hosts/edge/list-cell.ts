import type { RunNews } from "../../agent/listing.ts";
import type { AgentStore } from "../../agent/store.ts";
import { ThreadHost, type ThreadHostOptions } from "../../agent/thread-host.ts";
import { delay, systemRuntime } from "../../io/runtime.ts";
import type { HostEngine } from "../../statewire/host/engine.ts";
import { type CellHome, notify } from "./home.ts";

const RECHECK_MS = 30_000;
/** After this many rounds in which no thread answered, the list waits for its next attach. */
const SILENT_ROUNDS = 8;

/** The list of threads that live in other cells. */
export class ListCell {
  readonly #home: CellHome;
  readonly #store: AgentStore;
  readonly #host: ThreadHost;
  readonly #life = new AbortController();
  #watching = false;

  constructor(home: CellHome, options: ThreadHostOptions) {
    this.#home = home;
    this.#store = options.store;
    this.#host = new ThreadHost({
      ...options,
      authorize: async (request) => {
        await options.authorize?.(request);
        this.#watchRuns();
      },
      onDelete: async (id) => void (await notify(home, id, "delete")),
    });
  }

  get engine(): HostEngine {
    return this.#host.list;
  }

  async hear(news: RunNews): Promise<void> {
    await this.#host.follow(news, async () => (await notify(this.#home, news.id, "exists")) === true);
    if (news.activity === "running") this.#watchRuns();
  }

  close(): Promise<void> {
    this.#life.abort();
    return this.#host.close();
  }

  /** A thread whose cell dies sends no news, so each that is listed as running is asked until none is. */
  #watchRuns(): void {
    if (this.#watching) return;
    this.#watching = true;
    const watching = this.#recheck().catch((error) => {
      if (!this.#life.signal.aborted) console.error("The running threads could not be checked:", error);
    });
    this.#home.keepAwake(watching);
  }

  async #recheck(): Promise<void> {
    try {
      for (let silent = 0; silent < SILENT_ROUNDS;) {
        const running = (await this.#store.list()).filter(({ activity }) => activity === "running");
        if (running.length === 0) return;
        const answers = await Promise.allSettled(running.map(({ id }) => notify(this.#home, id, "recheck")));
        silent = answers.some(({ status }) => status === "fulfilled") ? 0 : silent + 1;
        await delay(systemRuntime, RECHECK_MS, this.#life.signal);
      }
    } finally {
      this.#watching = false;
    }
  }
}
