import type { Runtime } from "../../../io/runtime.ts";
import type { Dial } from "../../../io/socket.ts";
import type { Driver } from "../../../model/backend.ts";
import { ProblemError, problemOf } from "../../../model/problem.ts";
import type { Outbox } from "../../../outbox/outbox.ts";
import type { Transport } from "../../../statewire/client/transport.ts";
import { httpTransport } from "../../../statewire/transports/http.ts";
import { webSocketTransport } from "../../../statewire/transports/websocket.ts";
import { harnessBackend } from "./backend.ts";
import { visit } from "./call.ts";
import { ADDRESS_OFFERS } from "./list.ts";
import { LIST_CAPABILITIES, THREAD_CAPABILITIES } from "./snapshot.ts";

export type Network = { readonly runtime: Runtime; readonly dial: Dial; readonly fetch: typeof fetch };

/** A saved address that ends so is reached over HTTP and SSE, because its WebSocket did not answer. */
const OVER_HTTP = "/stream";
const ENDPOINT = /\/(ws|stream|frames)$/i;
/** Where our own hosts keep their list. */
const LIST_PATH = "/threads";

function transportTo({ runtime, dial, fetch }: Network, address: string, token: string, threadId?: string): Transport {
  const overHttp = address.endsWith(OVER_HTTP);
  const base = overHttp ? address.slice(0, -OVER_HTTP.length) : address;
  const url = threadId === undefined ? base : `${base}/${encodeURIComponent(threadId)}`;
  const headers = token ? { Authorization: `Bearer ${token}` } : undefined;
  return overHttp ? httpTransport({ url, headers, runtime, fetch }) : webSocketTransport({ url, headers, dial });
}

/** What the user may have meant, likeliest first. */
function candidatesFor(address: string): string[] {
  const { origin, pathname } = new URL(address);
  const path = pathname.replace(ENDPOINT, "").replace(/\/$/, "");
  const lower = path.toLowerCase();
  // Below a list, that would name a thread, which answers whenever the list's own socket happens to fail.
  const paths = new Set([path, lower, lower.endsWith(LIST_PATH) ? lower : lower + LIST_PATH]);
  return ["", OVER_HTTP].flatMap((way) => [...paths].map((path) => origin + path + way));
}

export function statewireDriver(network: Network): Driver<Outbox> {
  const { runtime, fetch } = network;
  return {
    // Only our own hosts take settings, and a host is not known before its first thread has been opened.
    setup: [],
    capabilities: [...THREAD_CAPABILITIES, ...LIST_CAPABILITIES],

    async probe({ address, token }, signal) {
      let answers: Promise<unknown> | undefined;
      for (const candidate of candidatesFor(address)) {
        const instance = { runtime, transport: transportTo(network, candidate, token), offers: ADDRESS_OFFERS };
        try {
          if (await visit(instance, signal, ({ hello }) => hello?.protocols.length)) return { address: candidate };
        } catch (error) {
          if (["token-refused", "version-mismatch"].includes(problemOf(error).code)) throw error;
        }
        // A failed socket does not say whether anything is there.
        answers ??= fetch(address, { method: "HEAD", redirect: "manual", credentials: "omit", signal });
        await answers.catch(() => Promise.reject(new ProblemError("unreachable", new URL(address).host)));
      }
      throw new ProblemError("wrong-server");
    },

    connect: ({ address, token }, signal) =>
      harnessBackend({ runtime, transport: (threadId) => transportTo(network, address, token, threadId) }, signal),
  };
}
