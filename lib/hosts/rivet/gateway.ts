import { WebSocket } from "ws";
import { type AcceptedSocket, type Endpoint, readHandshake } from "../../statewire/host/endpoint.ts";
import { FELL_BEHIND, finOfResponse, TOO_LARGE } from "../../statewire/host/fins.ts";
import { DEFAULT_LIMITS } from "../../statewire/host/options.ts";
import { backlogWatch, finishSocket, NO_HEADERS, readFirstMessage } from "../../statewire/host/sockets.ts";
import { detail, headersOf } from "../../statewire/host/streams.ts";
import { MAX_FRAME_BYTES } from "../../statewire/wire/limits.ts";
import { WS_SUBPROTOCOL } from "../../statewire/wire/names.ts";
import type { Fin } from "../../statewire/wire/packet.ts";
import { bearerGate } from "../bearer.ts";
import { cellName, NO_TOKEN } from "../edge/cell.ts";
import { threadRouteOf } from "../thread-route.ts";
import type { ThreadActors } from "./threads.ts";

const isRelayed = (header: string) =>
  /^(statewire-|authorization$|content-type$|cache-control$|retry-after$|allow$|x-accel-)/.test(header);

const relayed = (headers: Headers) => Object.fromEntries([...headers].filter(([name]) => isRelayed(name)));

async function gatewayUrl(handle: { getGatewayUrl(): Promise<string> }, path: string): Promise<URL> {
  const url = new URL(await handle.getGatewayUrl());
  url.pathname += path;
  return url;
}

/** Joins a client's socket to the one that `dial` opens once it has seen the first message. */
function relay(client: AcceptedSocket, dial: (first: unknown) => Promise<WebSocket | Fin>): void {
  const life = new AbortController();
  const finish = (fin: Fin) => {
    life.abort();
    finishSocket(client, fin);
  };
  const timer = setTimeout(() => finish(NO_HEADERS), DEFAULT_LIMITS.wsInitTimeoutMs);
  life.signal.addEventListener("abort", () => clearTimeout(timer));
  client.onclose = () => life.abort();

  const waiting: (string | Buffer)[] = [];
  let waitingBytes = 0;
  const join = (actor: WebSocket) => {
    const isBacklogged = backlogWatch(client, DEFAULT_LIMITS.streamQueueSize);
    // A close follows every error.
    actor.on("error", () => {});
    actor.on("close", () => client.close());
    actor.on("message", (data) => (isBacklogged() ? finish(FELL_BEHIND) : client.send(data.toString())));
    actor.on("open", () => {
      for (const data of waiting.splice(0)) actor.send(data);
      client.onmessage = ({ data }) => actor.send(data as string | Buffer);
    });
    if (life.signal.aborted) actor.close();
    else life.signal.addEventListener("abort", () => actor.close());
  };
  client.onmessage = ({ data }) => {
    if (life.signal.aborted) return;
    const message = data as string | Buffer;
    waitingBytes += message.length + 1;
    if (waitingBytes > 2 * MAX_FRAME_BYTES) finish(TOO_LARGE);
    else if (waiting.push(message) === 1) {
      clearTimeout(timer);
      dial(data).then(
        (outcome) => (outcome instanceof WebSocket ? join(outcome) : finish(outcome)),
        () => finish({ reason: "error" }),
      );
    }
  };
}

/**
 * Gives the actors the addresses that a client expects, `/threads` and `/threads/<id>`, by relaying to Rivet's gateway.
 * It checks the token first, so a stranger makes no actor, and the gateway's own token stays on the server.
 */
export function threadsGateway(actors: ThreadActors, token: string | undefined): Endpoint {
  if (!token) throw new Error(NO_TOKEN);
  const gate = bearerGate(token);
  const refusalOf = (headers: Record<string, string>) =>
    gate({ headers }).then(
      () => undefined,
      (refusal: Response) => refusal,
    );

  return {
    async fetch(request) {
      const route = threadRouteOf(request);
      if (route instanceof Response) return route;
      const key = [cellName(route.threadId)];
      // The lease alone authorizes a frame, and only an actor that exists can have given one.
      const leased = route.verb === "frames";
      const refusal = leased ? undefined : await refusalOf(headersOf(request));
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
        const refusal = await refusalOf(opening.headers);
        if (refusal) return finOfResponse(refusal);
        const url = await gatewayUrl(actors.getOrCreate([cellName(route.threadId)]), "/websocket/ws");
        url.searchParams.set("client", clientId);
        return new WebSocket(url, WS_SUBPROTOCOL, { headers: relayed(request.headers), perMessageDeflate: false });
      };
      return { protocol: WS_SUBPROTOCOL, attach: (socket) => relay(socket, dial) };
    },
  };
}
