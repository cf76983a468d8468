import { DatabaseSync } from "node:sqlite";
import { openSqlStore } from "../../../lib/agent/sql/store.ts";
import { ThreadHost } from "../../../lib/agent/thread-host.ts";
import { driverOf } from "../../../lib/hosts/node/sqlite.ts";
import { statewireDriver } from "../../../lib/worker/backends/statewire/driver.ts";
import { scriptedAgent } from "./agent.ts";
import { Server } from "./server.ts";
import { storedThread } from "./stored-threads.ts";

const TABLES = ["list", "threads", "messages", "forks", "chunks", "watermarks"];

/** One database serves every history, since making one and preparing its statements would cost more than a history. */
const { all, batch } = driverOf(new DatabaseSync(":memory:"));
const empty = (tables) => batch(tables.map((table) => [`DELETE FROM sidewire_${table}`]));

function threads() {
  return all("SELECT thread, json FROM sidewire_threads").map(({ thread, json }) => {
    const rows = all("SELECT json FROM sidewire_messages WHERE thread = ? ORDER BY seq", thread);
    const messages = rows.map((row) => JSON.parse(row.json));
    return storedThread(thread, JSON.parse(json), messages);
  });
}

/** Our thread host on a server, with its SQL store. */
export async function remoteHost(world, observer) {
  await openSqlStore({ all, batch });
  empty(TABLES);
  const server = new Server(world, async (process) => {
    const write = (statements) =>
      server.commit(process, () => {
        batch(statements);
        observer.hostHas(threads());
      });
    const host = new ThreadHost({
      runtime: process.runtime,
      store: await openSqlStore({ all, batch: write }),
      agent: scriptedAgent(process, observer),
      authorize({ headers }) {
        if (headers.authorization !== `Bearer ${server.token}`) throw new Response(null, { status: 401 });
      },
    });
    return ({ pathname, searchParams }, socket) => {
      const [route, id] = /^\/threads(?:\/([^/]+))?\/ws$/.exec(pathname) ?? [];
      return route && (id ? host.thread(id) : host.list).connect(searchParams.get("client"), socket);
    };
  });
  await server.start();

  return {
    server,
    connection: () => ({ kind: "statewire", name: "Host", address: "localhost:1/threads", token: server.token }),
    drivers: (worker) => ({
      statewire: statewireDriver({
        runtime: worker.runtime,
        dial: server.dial(worker),
        fetch: server.fetch(worker, () => ({ status: 404 })),
      }),
    }),
    faults: {
      "host restarts": () => server.crash(),
      "host restarts without its clients' records"() {
        server.crash();
        empty(["watermarks"]);
        observer.hostForgot();
      },
      "host restarts with nothing"() {
        server.crash();
        empty(TABLES);
        observer.hostForgot(threads());
      },
      "token changes": () => server.rotateToken(),
    },
  };
}
