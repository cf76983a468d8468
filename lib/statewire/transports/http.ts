import { createParser } from "eventsource-parser";
import type { Runtime } from "../../io/runtime.ts";
import { Serial } from "../../io/serial.ts";
import type { Attach, AttachEvents, AttachRequest, Transport } from "../client/transport.ts";
import { CLIENT_ID_HEADER, LEASE_HEADER } from "../wire/names.ts";
import { type Fin, type Packet, readPacket } from "../wire/packet.ts";
import { endpoint } from "./endpoint.ts";
import { type HeadersOption, resolveHeaders } from "./headers.ts";

const RECEIPT_MS = 30_000;
const JSON_BODY = { "Content-Type": "application/json" };
const FINAL_STATUSES: Readonly<Record<number, Fin["reason"]>> = {
  400: "protocol-error",
  401: "unauthorized",
  403: "forbidden",
  404: "gone",
  406: "protocol-error",
  410: "gone",
};

export type HttpTransportOptions = {
  /** The instance's base URL. */
  readonly url: string;
  readonly runtime: Runtime;
  readonly fetch: typeof fetch;
  readonly headers?: HeadersOption;
};

/** Attaches at `{url}/stream` and submits at `{url}/frames`. The options are read at each request. */
export function httpTransport(options: HttpTransportOptions): Transport {
  return { attach: (request, events, signal) => new HttpAttach(options, request, events, signal) };
}

class HttpAttach implements Attach {
  readonly #options: HttpTransportOptions;
  readonly #events: AttachEvents;
  readonly #signal: AbortSignal;
  #lease = "";
  /** One POST at a time, since two may arrive in either order. */
  readonly #posts = new Serial();

  constructor(options: HttpTransportOptions, request: AttachRequest, events: AttachEvents, signal: AbortSignal) {
    this.#options = options;
    this.#events = events;
    this.#signal = signal;
    this.#stream(request).catch(events.dropped);
  }

  send(frame: string): Promise<"sent" | "too-large"> {
    return this.#posts.run(() =>
      this.#submit(frame).catch((error) => {
        this.#events.dropped(error);
        return "sent" as const;
      }),
    );
  }

  async #post(name: string, own: Record<string, string>, body?: string, staleAuth = false): Promise<Response> {
    const { url, fetch, headers: given } = this.#options;
    const headers = await resolveHeaders(given, staleAuth, body ? { ...own, ...JSON_BODY } : own);
    this.#signal.throwIfAborted();
    return fetch(endpoint(url, name).href, { method: "POST", headers, body, redirect: "manual", signal: this.#signal });
  }

  async #stream({ clientId, headers, ctx, staleAuth }: AttachRequest): Promise<void> {
    const own = { ...headers, [CLIENT_ID_HEADER]: clientId, Accept: "text/event-stream" };
    const response = await this.#post("stream", own, ctx && JSON.stringify({ ctx }), staleAuth);
    if (!response.ok) return this.#events.fin(await this.#finOf(response));
    this.#lease = response.headers.get(LEASE_HEADER) ?? "";
    if (!this.#lease || !response.body) {
      return this.#events.fin({ reason: "protocol-error", message: `the response has no ${LEASE_HEADER}` });
    }
    const parser = createParser({ onEvent: ({ data }) => this.#events.packet(data) });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk = await reader.read(); !chunk.done && !this.#signal.aborted; chunk = await reader.read()) {
      this.#events.alive();
      parser.feed(chunk.value);
    }
    this.#events.dropped();
  }

  async #submit(frame: string): Promise<"sent" | "too-large"> {
    const cancel = this.#options.runtime.after(RECEIPT_MS, () => this.#events.dropped("a frame got no receipt"));
    this.#signal.addEventListener("abort", cancel);
    try {
      const response = await this.#post("frames", { [LEASE_HEADER]: this.#lease }, frame);
      const { status } = response;
      if (status === 400) {
        this.#events.fin(await this.#finOf(response));
        return "sent";
      }
      const body = await response.text();
      if (status === 413) return "too-large";
      if ((status === 409 || status === 429) && packetIn(body).syn) this.#events.packet(body);
      else if (!response.ok) this.#events.fin({ reason: "reconnect", ...this.#detailsOf(response) });
      return "sent";
    } finally {
      cancel();
      this.#signal.removeEventListener("abort", cancel);
    }
  }

  async #finOf(response: Response): Promise<Fin> {
    const { fin } = packetIn(await response.text());
    const { message, ...details } = this.#detailsOf(response);
    return { ...details, ...(fin ?? { reason: FINAL_STATUSES[response.status] ?? "error", message }) };
  }

  #detailsOf({ status, headers }: Response): Pick<Fin, "status" | "message" | "retry"> {
    const after = headers.get("Retry-After") ?? "";
    const retry = /^\d+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - this.#options.runtime.now();
    return { status, message: `HTTP ${status}`, ...(retry > 0 && { retry }) };
  }
}

/** A refusal may come from a proxy, and hold anything. */
function packetIn(body: string): Packet {
  try {
    return readPacket(body);
  } catch {
    return {};
  }
}
