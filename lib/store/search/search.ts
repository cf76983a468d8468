import type { Runtime } from "../../io/runtime.ts";
import { type Problem, problemOf } from "../../model/problem.ts";
import type { SearchHit } from "../../model/view.ts";
import type { Database } from "../database.ts";
import { indexBatch, sealSegment } from "./indexer.ts";
import { QUERY_STORES, runQuery } from "./query.ts";
import { parseQuery } from "./terms.ts";

const INDEX_DELAY_MS = 2000;
const DEFAULT_HITS = 30;

/** Full-text search over titles and the messages of cached and local threads. */
export class Search {
  readonly #database: Database;
  readonly #runtime: Runtime;
  readonly #report: (problem: Problem) => void;
  readonly #signal: AbortSignal;
  #cancelTimer?: () => void;

  constructor(database: Database, runtime: Runtime, report: (problem: Problem) => void, signal: AbortSignal) {
    this.#database = database;
    this.#runtime = runtime;
    this.#report = report;
    this.#signal = signal;
    signal.addEventListener("abort", () => this.#cancelTimer?.());
  }

  /** Titles first, then messages, each newest first. Covers everything that has been stored. */
  async query(text: string, limit = DEFAULT_HITS): Promise<SearchHit[]> {
    const query = parseQuery(text);
    if (query.length === 0) return [];
    // What is already indexed can still be searched on a full disk.
    await this.#index().catch((error) => this.#report(problemOf(error)));
    return this.#database.read(QUERY_STORES, (tx) => runQuery(tx, query, limit));
  }

  /** Brings the index up to date now. */
  async catchUp(): Promise<void> {
    await this.#index();
    while (await sealSegment(this.#database));
  }

  /** Brings the index up to date soon. */
  readonly schedule = (): void => {
    if (this.#signal.aborted) return;
    this.#cancelTimer ??= this.#runtime.after(INDEX_DELAY_MS, () => {
      this.#cancelTimer = undefined;
      this.catchUp().catch((error) => this.#signal.aborted || this.#report(problemOf(error)));
    });
  };

  async #index(): Promise<void> {
    while (await indexBatch(this.#database));
  }
}
