import { ThreadHost, type ThreadHostOptions } from "../../agent/thread-host.ts";
import { isLoopback } from "../../model/address.ts";
import { type Endpoint, endpointOf } from "../../statewire/host/endpoint.ts";
import { detail } from "../../statewire/host/streams.ts";
import { bearerGate } from "../bearer.ts";
import { LIST_PATH, threadRouteOf } from "../thread-route.ts";
import { afterIo, type ServeOptions, type Server, serve } from "./serve.ts";
import { openSqliteStore } from "./sqlite.ts";

export type ThreadServerOptions = ServeOptions &
  Pick<ThreadHostOptions, "agent" | "idleMs"> & {
    /** The SQLite file that holds every thread. */
    readonly database: string;
    /** What clients must send as a bearer token. With `null`, any program that can connect may; no web page can. */
    readonly token: string | null;
    /** The names, beside loopback's, by which clients may reach it, as through a proxy. */
    readonly allowedHosts?: readonly string[];
  };

export type ThreadServer = Server & {
  /** The address to give a client. */
  readonly listUrl: string;
};

/** Serves an agent's threads: the list at `/threads`, and each thread at `/threads/<id>`. */
export async function serveThreads(options: ThreadServerOptions): Promise<ThreadServer> {
  const { agent, idleMs, token, database } = options;
  if (token === "") throw new Error("The token is empty. Pass null to serve without one.");
  const store = await openSqliteStore(database);
  const authorize = token === null ? undefined : bearerGate(token);
  const host = new ThreadHost({ store, agent, idleMs, authorize, defer: afterIo });

  const route = (request: Request) => refusalOf(request, options) ?? targetOf(request, host);
  const endpoint: Endpoint = {
    fetch: (request) => route(request).fetch(request),
    upgrade: (request) => route(request).upgrade(request),
  };
  let server: Server;
  try {
    server = await serve(endpoint, options);
  } catch (error) {
    store.close();
    throw error;
  }
  return {
    ...server,
    listUrl: server.url + LIST_PATH,
    async close() {
      await host.close();
      await server.close();
      store.close();
    },
  };
}

const answering = (response: Response): Endpoint => ({ fetch: async () => response, upgrade: async () => response });

function refusalOf({ headers }: Request, { token, allowedHosts = [] }: ThreadServerOptions): Endpoint | undefined {
  // A web page can make its own name resolve to this computer, but cannot change the Host header that it sends.
  const named = `http://${headers.get("host") ?? ""}`;
  const ours =
    URL.canParse(named) &&
    (isLoopback(named) || allowedHosts.some((name) => name.toLowerCase() === new URL(named).hostname));
  if (!ours) return answering(detail(403, "this server does not answer to that host name"));
  const origin = headers.get("origin");
  const fromPage = origin !== null && !/^(chrome|moz)-extension:\/\//.test(origin);
  return token === null && fromPage ? answering(detail(403, "web pages are not served")) : undefined;
}

function targetOf(request: Request, host: ThreadHost): Endpoint {
  const route = threadRouteOf(request);
  if (route instanceof Response) return answering(route);
  return endpointOf(() => (route.threadId === null ? host.list : host.thread(route.threadId)));
}
