import type { Dial } from "../../io/socket.ts";
import type { Transport } from "../client/transport.ts";
import { WS_SUBPROTOCOL } from "../wire/names.ts";
import { endpoint } from "./endpoint.ts";
import { type HeadersOption, resolveHeaders } from "./headers.ts";
import { attachSocket } from "./socket.ts";

type Query = Record<string, string>;

export type WebSocketTransportOptions = {
  /** The instance's base URL, with either scheme. */
  readonly url: string;
  readonly dial: Dial;
  /** Sent in the first message, never in the URL. */
  readonly headers?: HeadersOption;
  /** Further subprotocols. */
  readonly protocols?: string | readonly string[];
  readonly query?: Query | (() => Query | Promise<Query>);
};

/** Attaches at `{url}/ws`. The options are read at each attach. */
export function webSocketTransport(options: WebSocketTransportOptions): Transport {
  return {
    attach(request, events, signal) {
      const prepare = async () => {
        const { dial, query = {}, protocols = [] } = options;
        const url = endpoint(options.url, "ws");
        url.protocol = url.protocol.replace("http", "ws");
        const params = { ...(typeof query === "function" ? await query() : query), client: request.clientId };
        for (const [name, value] of Object.entries(params)) url.searchParams.set(name, value);
        const headers = await resolveHeaders(options.headers, request.staleAuth, request.headers);
        return { headers, open: dial.bind(undefined, url.href, [WS_SUBPROTOCOL].concat(protocols)) };
      };
      return attachSocket(prepare, request, events, signal);
    },
  };
}
