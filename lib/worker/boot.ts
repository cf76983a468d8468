import type { Runtime } from "../io/runtime.ts";
import { type Problem, problemOf } from "../model/problem.ts";
import { parseThreadKey } from "../model/thread.ts";
import { Cell } from "../model/watchable.ts";
import { openStore, type Store, type StoreOptions } from "../store/store.ts";
import { titleOf } from "../store/thread-row.ts";
import { Connections, type Drivers } from "./connections/connections.ts";
import type { StartPairing } from "./connections/pairing.ts";
import type { Core } from "./core.ts";
import type { Environment } from "./environment.ts";
import { Inbox } from "./inbox.ts";
import type { MenuTarget, Platform } from "./platform.ts";
import { Scheduler } from "./scheduler.ts";
import { Current } from "./threads/current.ts";
import { Rows } from "./threads/rows.ts";
import type { ThreadHome } from "./threads/thread.ts";
import { Threads } from "./threads/threads.ts";

export type WorkerOptions = Pick<StoreOptions, "indexedDB" | "locks"> & {
  readonly runtime: Runtime;
  readonly platform: Platform;
  readonly drivers: (store: Store) => Drivers;
  readonly startPairing: StartPairing;
  /** Ends every link, timer and port, and closes the store. */
  readonly signal: AbortSignal;
};

function menuTarget({ current, connections, rows }: Core): MenuTarget {
  const server = connections.find(parseThreadKey(current.draftKey).connectionId);
  return server && { connection: server.connection.name, title: titleOf(rows.get(current.draftKey)) };
}

/** Reads back what the last worker left, and takes up its work. */
export async function bootCore(options: WorkerOptions): Promise<{ core: Core; inbox: Inbox }> {
  const { runtime, platform, signal } = options;
  const problem = new Cell<Problem | undefined>(undefined);
  const revision = new Cell(0);
  const store = await openStore({ ...options, onProblem: (found) => problem.set(found) });

  // Nothing is decided from half of the state: the first round waits for all of it.
  let roundDue = true;
  const env: Environment = {
    runtime,
    store,
    platform,
    signal,
    report: (error) => signal.aborted || problem.set(problemOf(error)),
    changed() {
      if (!roundDue) queueMicrotask(round);
      roundDue = true;
    },
  };
  const home: ThreadHome = {
    env,
    connections: new Connections(env, options.drivers(store)),
    rows: new Rows(env),
    unsettled: () => threads.all.reduce((sum, { outbox }) => sum + outbox.entries.length, 0),
  };
  const { connections, rows } = home;
  const threads = new Threads(home);
  const current = new Current(home, threads);
  const retry = () => {
    for (const { list } of connections.all) list.retry();
    for (const { tether } of threads.all) tether.retry();
  };
  const core: Core = { env, connections, rows, threads, current, views: new Set(), revision, problem, retry };
  const scheduler = new Scheduler(core);
  const inbox = new Inbox(core);

  let shownTarget: string | undefined;
  function round(): void {
    roundDue = false;
    if (signal.aborted) return;
    scheduler.run();
    inbox.run();
    const target = menuTarget(core);
    if (JSON.stringify([target]) !== shownTarget) platform.showTarget(target);
    shownTarget = JSON.stringify([target]);
    revision.set(revision.get() + 1);
  }

  await Promise.all([connections.load(), rows.loadActive(), threads.loadUnsettled(), current.load(), inbox.load()]);
  // A full disk must not keep the user from reading what is there.
  await current.ensure().catch(env.report);
  round();
  return { core, inbox };
}
