import type { Agent } from "../../agent/agent.ts";
import type { RunNews } from "../../agent/listing.ts";
import type { SqlDriver } from "../../agent/sql/driver.ts";
import { openSqlStore } from "../../agent/sql/store.ts";
import type { AgentStore } from "../../agent/store.ts";
import { ThreadHost } from "../../agent/thread-host.ts";
import { backoffMs } from "../../io/backoff.ts";
import { delay, systemRuntime } from "../../io/runtime.ts";
import type { HostEngine } from "../../statewire/host/engine.ts";
import type { EngineOptions } from "../../statewire/host/options.ts";
import { detail, headersOf } from "../../statewire/host/streams.ts";
import { bearerGate, type Gate } from "../bearer.ts";

const LIST_CELL = "list";
const THREAD_CELL_PREFIX = "thread:";
/** No router forwards it, and it needs the token besides. */
const NOTICE_PATH = "/notice";
const NEWS_BACKOFF = { firstMs: 250, maxMs: 10_000 };
const NEWS_ATTEMPTS = 8;

/** The name of the object or actor that holds a thread, or with `null` the list. */
export const cellName = (threadId: string | null): string =>
  threadId === null ? LIST_CELL : THREAD_CELL_PREFIX + threadId;

export type ThreadsConfig = {
  readonly agent: Agent;
  /** What clients must send as a bearer token. Without one, nothing is served. */
  readonly token: string | undefined;
};

export const NO_TOKEN = "this host has no token, and serves nothing without one";

export type CellHome = {
  readonly name: string;
  readonly agent: Agent;
  readonly token: string;
  readonly sql: SqlDriver;
  readonly options?: Pick<EngineOptions, "hibernatable" | "heartbeatIntervalMs" | "defer">;
  /** Sends a request to another cell. */
  call(name: string, path: string, init: RequestInit): Promise<Response>;
  /** Keeps this cell in memory until `work` settles, even with no client attached. */
  keepAwake(work: Promise<void>): void;
};

/** Nothing is written for a caller that has not been authorized. */
function lazyStore(sql: SqlDriver): AgentStore {
  let opening: Promise<AgentStore> | undefined;
  const open = () => {
    opening ??= openSqlStore(sql).catch((error) => {
      opening = undefined;
      throw error;
    });
    return opening;
  };
  return {
    list: async () => (await open()).list(),
    load: async (...args) => (await open()).load(...args),
    messages: async (...args) => (await open()).messages(...args),
    seqOf: async (...args) => (await open()).seqOf(...args),
    watermark: async (...args) => (await open()).watermark(...args),
    commit: async (commit) => (await open()).commit(commit),
  };
}

/**
 * One thread, or the list, with a database of its own. Cells send each other notices: a thread tells the list of
 * its runs, and the list tells a thread that it is deleted.
 */
export class Cell {
  readonly #home: CellHome;
  readonly #threadId: string | null;
  readonly #gate: Gate;
  readonly #host: ThreadHost;
  /** Their news is dropped, or it would list them again. */
  readonly #deleting = new Set<string>();
  #news: RunNews | undefined;
  #telling: Promise<void> = Promise.resolve();
  #runEnded: (() => void) | undefined;

  constructor(home: CellHome) {
    this.#home = home;
    this.#threadId = home.name === LIST_CELL ? null : home.name.slice(THREAD_CELL_PREFIX.length);
    this.#gate = bearerGate(home.token);
    this.#host = new ThreadHost({
      ...home.options,
      agent: home.agent,
      store: lazyStore(home.sql),
      authorize: this.#gate,
      idleMs: Infinity,
      ...(this.#threadId === null ? { onDelete: (id) => this.#delete(id) } : { onListed: (row) => this.#listed(row) }),
    });
  }

  readonly engine = (): HostEngine => (this.#threadId === null ? this.#host.list : this.#host.thread(this.#threadId));

  /** Serves a notice from another cell; `undefined` for any other request. */
  notice(request: Request): Promise<Response> | undefined {
    return new URL(request.url).pathname === NOTICE_PATH ? this.#hear(request) : undefined;
  }

  async close(): Promise<void> {
    await this.#host.close();
    this.#runEnded?.();
  }

  async #hear(request: Request): Promise<Response> {
    try {
      await this.#gate({ headers: headersOf(request) });
    } catch (refusal) {
      return refusal as Response;
    }
    if (request.method !== "POST") return detail(405, "method not allowed", { allow: "POST" });
    const news = (await request.json()) as RunNews;
    if (this.#threadId !== null) {
      this.#news = undefined;
      await this.#host.remove(this.#threadId);
      this.#setRunning(false);
    } else if (!this.#deleting.has(news.id)) await this.#host.follow(news);
    return Response.json({});
  }

  async #send(threadId: string | null, notice: object): Promise<void> {
    const init = { method: "POST", headers: { authorization: `Bearer ${this.#home.token}` }, body: JSON.stringify(notice) };
    const response = await this.#home.call(cellName(threadId), NOTICE_PATH, init);
    const body = await response.text();
    if (!response.ok) throw new Error(`${cellName(threadId)} answered ${response.status}: ${body}`);
  }

  async #delete(threadId: string): Promise<void> {
    this.#deleting.add(threadId);
    try {
      await this.#send(threadId, {});
    } finally {
      this.#deleting.delete(threadId);
    }
  }

  #listed({ id, title, activity }: RunNews): void {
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
        return await this.#send(null, news);
      } catch (error) {
        if (attempt === NEWS_ATTEMPTS) return console.error("The thread list could not be told of a run:", error);
        await delay(systemRuntime, backoffMs(systemRuntime, NEWS_BACKOFF, attempt));
      }
    }
  }

  #setRunning(running: boolean): void {
    if (running === (this.#runEnded !== undefined)) return;
    this.#runEnded?.();
    this.#runEnded = undefined;
    if (!running) return;
    this.#home.keepAwake(
      new Promise((resolve) => {
        this.#runEnded = resolve;
      }),
    );
  }
}
