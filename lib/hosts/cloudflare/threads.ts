import type { SqlDriver } from "../../agent/sql/driver.ts";
import { ProblemError } from "../../model/problem.ts";
import { detail } from "../../statewire/host/streams.ts";
import { type Cell, openCell } from "../edge/cell.ts";
import { cellName, NO_TOKEN, type ThreadsConfig } from "../edge/home.ts";
import { threadRouteOf } from "../thread-route.ts";
import { upgradeRequired } from "./handlers.ts";
import type { HibernatingSocket, Namespace, SqliteObjectContext } from "./platform.ts";
import { getStatewireByName } from "./router.ts";
import { HibernatingSockets } from "./sockets.ts";

/** An object that gets no event for 70 s may be evicted, even while it works. */
const KEEP_AWAKE_MS = 30_000;
/** A row holds 2 MB, and a character takes up to three bytes. */
const MAX_VALUE_CHARS = 600_000;

export type DurableThreadsConfig = ThreadsConfig & {
  /** The binding of the class that `durableThreads` returns. */
  readonly objects: Namespace;
};

export type DurableThreads<Env> = {
  /** Export it, and list it in `new_sqlite_classes`. */
  readonly ThreadObject: new (
    ctx: SqliteObjectContext,
    env: Env,
  ) => object;
  /** The Worker's handler: the list at `/threads`, and each thread at `/threads/<id>`. */
  fetch(request: Request, env: Env): Response | Promise<Response>;
};

/** The object's output gate holds every message back until the writes before it are durable. */
function driverOf({ storage }: SqliteObjectContext): SqlDriver {
  return {
    maxValueChars: MAX_VALUE_CHARS,
    all: (...statement) => storage.sql.exec(...statement).toArray(),
    batch(statements) {
      try {
        storage.transactionSync(() => {
          for (const statement of statements) storage.sql.exec(...statement);
        });
      } catch (error) {
        const { message } = error as Error;
        throw /SQLITE_(FULL|TOOBIG)/.test(message) ? new ProblemError("storage-full", message) : error;
      }
    },
  };
}

/** The thread host on Cloudflare: one Durable Object for each thread, and one for the list. */
export function durableThreads<Env>(configure: (env: Env) => DurableThreadsConfig): DurableThreads<Env> {
  class ThreadObject {
    readonly #ctx: SqliteObjectContext;
    readonly #cell: Cell;
    readonly #sockets: HibernatingSockets;
    #working = 0;

    constructor(ctx: SqliteObjectContext, env: Env) {
      const { agent, token, objects } = configure(env);
      if (!token) throw new Error(NO_TOKEN);
      if (ctx.id.name === undefined) throw new Error("a thread's object must be reached by its name");
      this.#ctx = ctx;
      this.#cell = openCell({
        name: ctx.id.name,
        agent,
        token,
        sql: driverOf(ctx),
        options: { hibernatable: true, heartbeatIntervalMs: 0 },
        call: async (name, path, init) =>
          getStatewireByName(objects, name).fetch(new Request(`https://object${path}`, init)),
        keepAwake: (work) => {
          if (this.#working++ === 0) void this.alarm();
          void work.finally(() => this.#working--);
        },
      });
      this.#sockets = new HibernatingSockets(ctx, this.#cell.engine);
    }

    fetch(request: Request): Response | Promise<Response> {
      // Sleeping clients must hear of a notice too.
      this.#sockets.wake();
      return this.#cell.notice(request) ?? this.#sockets.fetch(request) ?? upgradeRequired();
    }

    async alarm(): Promise<void> {
      if (this.#working > 0) await this.#ctx.storage.setAlarm(Date.now() + KEEP_AWAKE_MS);
    }

    webSocketMessage(socket: HibernatingSocket, message: string | ArrayBuffer): void {
      this.#sockets.message(socket, message);
    }

    webSocketClose(socket: HibernatingSocket): void {
      this.#sockets.closed(socket);
    }

    webSocketError(socket: HibernatingSocket): void {
      this.#sockets.closed(socket);
    }
  }

  return {
    ThreadObject,
    fetch(request, env) {
      const { token, objects } = configure(env);
      const route = token ? threadRouteOf(request) : detail(503, NO_TOKEN);
      return route instanceof Response ? route : getStatewireByName(objects, cellName(route.threadId)).fetch(request);
    },
  };
}
