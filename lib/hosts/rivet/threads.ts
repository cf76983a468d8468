import { actor, type Registry } from "rivetkit";
import { db, type RawAccess } from "rivetkit/db";
import type { SqlDriver } from "../../agent/sql/driver.ts";
import { serveHttp } from "../../statewire/host/endpoint.ts";
import { detail } from "../../statewire/host/streams.ts";
import { type Cell, openCell } from "../edge/cell.ts";
import { NO_TOKEN, type ThreadsConfig } from "../edge/home.ts";
import { afterIo } from "../node/serve.ts";
import { acceptSocket, type RivetSocket } from "./sockets.ts";

type Handle = { getGatewayUrl(): Promise<string>; fetch(path: string, init: RequestInit): Promise<Response> };

/** What a RivetKit client has under the name that the registry gives `threadsActor`. */
export type ThreadActors = { get(key: string[]): Handle; getOrCreate(key: string[]): Handle };

function driverOf(database: RawAccess): SqlDriver {
  return {
    all: (...statement) => database.execute(...statement),
    batch: (statements) =>
      database.transaction(async (transaction) => {
        for (const statement of statements) await transaction.execute(...statement);
      }),
  };
}

/** The thread host on Rivet: one actor for each thread, and one for the list. Throws without a token. */
export function threadsActor({ agent, token }: ThreadsConfig) {
  if (!token) throw new Error(NO_TOKEN);
  return actor({
    db: db(),
    createVars: (c): { cell: Cell } => ({
      cell: openCell({
        name: c.key.join(),
        agent,
        token,
        sql: driverOf(c.db),
        options: { defer: afterIo },
        call(name, path, init) {
          const actors = c.client<Registry<never>>() as unknown as Record<string, ThreadActors>;
          return (actors[c.name] as ThreadActors).getOrCreate([name]).fetch(path, init);
        },
        keepAwake: (work) => void c.keepAwake(work),
      }),
    }),
    onWebSocket: (c, websocket) => acceptSocket(c.vars.cell.engine(), c, websocket as RivetSocket),
    onRequest: ({ vars: { cell } }, request) =>
      cell.notice(request) ?? serveHttp(cell.engine, request) ?? detail(404, "not found"),
    onSleep: (c) => c.vars.cell.close(),
    onDestroy: (c) => c.vars.cell.close(),
  });
}
