/** What Cloudflare and Rivet have in common: one cell, an object or an actor, for each thread and one for the list. */
import type { Agent } from "../../agent/agent.ts";
import type { RunNews } from "../../agent/listing.ts";
import type { SqlDriver } from "../../agent/sql/driver.ts";
import type { EngineOptions } from "../../statewire/host/options.ts";

const LIST_CELL = "list";
const THREAD_CELL_PREFIX = "thread:";
/** No router forwards it, and it needs the token besides. */
export const NOTICE_PATH = "/notice";

export const NO_TOKEN = "this host has no token, and serves nothing without one";

/** The name of the cell that holds a thread, or with `null` the list. */
export const cellName = (threadId: string | null): string =>
  threadId === null ? LIST_CELL : THREAD_CELL_PREFIX + threadId;

export const threadIdOf = (name: string): string | null =>
  name === LIST_CELL ? null : name.slice(THREAD_CELL_PREFIX.length);

export type ThreadsConfig = {
  readonly agent: Agent;
  /** What clients must send as a bearer token. Without one, nothing is served. */
  readonly token: string | undefined;
};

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

/** What the list asks of a thread: whether it exists, to send news if its run is over, or to delete itself. */
export type ThreadNotice = "exists" | "recheck" | "delete";

/** Sends news to the list, or a notice to a thread, and returns the answer. */
export async function notify(home: CellHome, to: string | null, notice: RunNews | ThreadNotice): Promise<unknown> {
  const response = await home.call(cellName(to), NOTICE_PATH, {
    method: "POST",
    headers: { authorization: `Bearer ${home.token}` },
    body: JSON.stringify(notice),
  });
  if (!response.ok) throw new Error(`${cellName(to)} answered ${response.status}: ${await response.text()}`);
  return response.json();
}
