import type { SqlDriver } from "../../agent/sql/driver.ts";
import { openSqlStore } from "../../agent/sql/store.ts";
import type { AgentStore } from "../../agent/store.ts";
import type { HostEngine } from "../../statewire/host/engine.ts";
import { detail, headersOf } from "../../statewire/host/streams.ts";
import { bearerGate, refusalOf } from "../bearer.ts";
import { type CellHome, NOTICE_PATH, threadIdOf } from "./home.ts";
import { ListCell } from "./list-cell.ts";
import { ThreadCell } from "./thread-cell.ts";

/** One thread, or the list, with a database of its own. */
export type Cell = {
  engine(): HostEngine;
  /** Serves a notice from another cell; `undefined` for any other request. */
  notice(request: Request): Promise<Response> | undefined;
  close(): Promise<void>;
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

export function openCell(home: CellHome): Cell {
  const { agent, token, sql, options } = home;
  const authorize = bearerGate(token);
  const hosting = { ...options, agent, authorize, store: lazyStore(sql), idleMs: Infinity };
  const threadId = threadIdOf(home.name);
  const cell = threadId === null ? new ListCell(home, hosting) : new ThreadCell(threadId, home, hosting);

  const hear = async (request: Request) => {
    const refusal = await refusalOf(authorize, headersOf(request));
    if (refusal) return refusal;
    if (request.method !== "POST") return detail(405, "method not allowed", { allow: "POST" });
    return Response.json((await cell.hear((await request.json()) as never)) ?? null);
  };
  return {
    engine: () => cell.engine,
    notice: (request) => (new URL(request.url).pathname === NOTICE_PATH ? hear(request) : undefined),
    close: () => cell.close(),
  };
}
