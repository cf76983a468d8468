import type { Problem } from "../model/problem.ts";
import type { Watchable } from "../model/watchable.ts";
import type { Connections } from "./connections/connections.ts";
import type { Environment } from "./environment.ts";
import type { Current } from "./threads/current.ts";
import type { Rows } from "./threads/rows.ts";
import type { Threads } from "./threads/threads.ts";

export type Viewer = { showsNeeds?: boolean };

/** The state of one worker's life. All of it is read back from the store by the next. */
export type Core = {
  readonly env: Environment;
  readonly connections: Connections;
  readonly rows: Rows;
  readonly threads: Threads;
  readonly current: Current;
  /** The open ports. */
  readonly views: Set<Viewer>;
  /** Rises once the scheduler and the inbox have caught up with a change. */
  readonly revision: Watchable<number>;
  readonly problem: Watchable<Problem | undefined> & { set(problem: undefined): void };
  /** Tries every unreachable server again now. */
  retry(): void;
};
