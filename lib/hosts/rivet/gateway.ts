import { WebSocket } from "ws";
import { type Endpoint, readHandshake } from "../../statewire/host/endpoint.ts";
import { finOfResponse } from "../../statewire/host/fins.ts";
import { NO_HEADERS, readFirstMessage } from "../../statewire/host/sockets.ts";
import { detail, headersOf } from "../../statewire/host/streams.ts";
import { WS_SUBPROTOCOL } from "../../statewire/wire/names.ts";
import { bearerGate, refusalOf } from "../bearer.ts";
import { cellName, NO_TOKEN } from "../edge/home.ts";
import { threadRouteOf } from "../thread-route.ts";
import { relay } from "./relay.ts";
import type { ThreadActors } from "./threads.ts";

const isRelayed = (header: string) =>
  /^(statewire-|authorization$|content-type$|cache-control$|retry-after$|allow$|x-accel-)/.test(header);

const relayed = (headers: Headers) => Object.fromEntries([...headers].filter(([name]) => isRelayed(name)));

async function gatewayUrl(handle: { getGatewayUrl(): Promise<string> }, path: string): Promise<URL> {
  const url = new URL(await handle.getGatewayUrl());
  url.pathname += path;
  return url;
}

/**
 * Gives the actors the addresses that a client expects, `/threads` and `/threads/<id>`, by relaying to Rivet's gateway.
 * It checks the token first, so a stranger makes no actor, and the gateway's own token stays on the server.
 */
export function threadsGateway(actors: ThreadActors, token: string | undefined): Endpoint {
  if (!token) throw new Error(NO_TOKEN);
  const gate = bearerGate(token);

  return {
    async fetch(request) {
      const route = threadRouteOf(request);
      if (route instanceof Response) return route;
      const key = [cellName(route.threadId)];
      // The lease alone authorizes a frame, and only an actor that exists can have given one.
      const leased = route.verb === "frames";
      const refusal = leased ? undefined : await refusalOf(gate, headersOf(request));
      if (refusal) return refusal;
      const url = await gatewayUrl(leased ? actors.get(key) : actors.getOrCreate(key), `/request/${route.verb}`);
      const { method, body, signal } = request;
      const init = { method, body, signal, headers: relayed(request.headers), duplex: "half" };
      const response = await fetch(url, init).catch(() => undefined);
      // What the gateway itself answers is no verdict on the client.
      if (!response?.headers.has("x-rivet-actor") || response.headers.has("x-rivet-error")) {
        await response?.body?.cancel();
        return detail(leased ? 423 : 502, "the thread's actor could not be reached");
      }
      return new Response(response.body, { status: response.status, headers: relayed(response.headers) });
    },

    async upgrade(request) {
      const route = threadRouteOf(request);
      if (route instanceof Response) return route;
      const clientId = readHandshake(request);
      if (clientId instanceof Response) return clientId;
      const dial = async (first: unknown) => {
        const opening = typeof first === "string" ? readFirstMessage(first, headersOf(request)) : undefined;
        if (!opening) return NO_HEADERS;
        const refusal = await refusalOf(gate, opening.headers);
        if (refusal) return finOfResponse(refusal);
        const url = await gatewayUrl(actors.getOrCreate([cellName(route.threadId)]), "/websocket/ws");
        url.searchParams.set("client", clientId);
        return new WebSocket(url, WS_SUBPROTOCOL, { headers: relayed(request.headers), perMessageDeflate: false });
      };
      return { protocol: WS_SUBPROTOCOL, attach: (socket) => relay(socket, dial) };
    },
  };
}
