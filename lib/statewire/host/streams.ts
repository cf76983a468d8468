import { parseObject } from "../wire/json.ts";
import { MAX_FRAME_BYTES } from "../wire/limits.ts";
import { CLIENT_ID_HEADER, CLIENT_ID_PATTERN, LEASE_HEADER } from "../wire/names.ts";
import type { Fin } from "../wire/packet.ts";
import { ProtocolError } from "../wire/protocol-error.ts";
import type { Attachment } from "./attachment.ts";
import { type Core, hasTooManyStatements } from "./core.ts";
import { finPacket, malformed, statusOf, TOO_LARGE } from "./fins.ts";
import type { Link, Pipe } from "./link.ts";

const encoder = new TextEncoder();

export const detail = (status: number, message: string, headers?: HeadersInit): Response =>
  Response.json({ detail: message }, { status, headers });

const retryAfter = (ms: number | undefined): Record<string, string> =>
  ms === undefined ? {} : { "retry-after": String(Math.ceil(ms / 1000)) };

const refusalOf = (fin: Fin) =>
  new Response(finPacket(fin), {
    status: statusOf(fin),
    headers: { "content-type": "application/json", ...retryAfter(fin.retry) },
  });

export const headersOf = (request: Request): Record<string, string> => Object.fromEntries(request.headers);

/** `undefined` once it is larger than a frame may be. */
async function readBody({ body }: Request): Promise<string | undefined> {
  if (!body) return "";
  const reader = body.getReader();
  const decoder = new TextDecoder();
  let [text, bytes] = ["", 0];
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    bytes += read.value.length;
    if (bytes > MAX_FRAME_BYTES) return undefined;
    text += decoder.decode(read.value, { stream: true });
  }
  return text + decoder.decode();
}

/** An SSE response body. A fin that comes before any packet is kept for the HTTP status instead. */
class EventPipe implements Pipe {
  readonly body: ReadableStream<Uint8Array>;
  refusal: Fin | undefined;
  onCancel: (() => void) | undefined;
  #controller!: ReadableStreamDefaultController<Uint8Array>;
  #started = false;

  constructor(queueSize: number) {
    const start = (controller: ReadableStreamDefaultController<Uint8Array>) => {
      this.#controller = controller;
    };
    this.body = new ReadableStream({ start, cancel: () => this.onCancel?.() }, { highWaterMark: queueSize });
  }

  send(packet: string): void {
    this.#started = true;
    this.#controller.enqueue(encoder.encode(`data: ${packet}\n\n`));
  }

  heartbeat(): void {
    if (!this.isBacklogged()) this.#controller.enqueue(encoder.encode(": ping\n\n"));
  }

  isBacklogged(): boolean {
    return (this.#controller.desiredSize ?? 0) <= 0;
  }

  finish(fin: Fin): void {
    if (this.#started) this.send(finPacket(fin));
    else this.refusal = fin;
    this.#controller.close();
  }
}

/** The HTTP transport: an SSE stream down, and frames posted up under its lease. */
export class Streams {
  readonly #core: Core;
  readonly #leases = new Map<string, Attachment>();

  constructor(core: Core) {
    this.#core = core;
  }

  async stream(request: Request): Promise<Response> {
    const { streamQueueSize, runtime } = this.#core.settings;
    const pipe = new EventPipe(streamQueueSize);
    const link = this.#core.link(pipe);
    pipe.onCancel = () => link.end();
    request.signal.addEventListener("abort", pipe.onCancel, { signal: link.signal });
    if (request.signal.aborted) link.end();
    let attachment: Attachment | undefined;
    try {
      attachment = await this.#open(link, request);
    } catch (error) {
      if (error instanceof Response) {
        link.end();
        return error;
      }
      this.#core.abandon(link, error);
    }
    if (pipe.refusal || !attachment) return refusalOf(pipe.refusal ?? { reason: "error" });

    const lease = runtime.uuid();
    this.#leases.set(lease, attachment);
    link.onEnd(() => this.#leases.delete(lease));
    const headers = {
      "content-type": "text/event-stream",
      "cache-control": "no-cache, no-transform",
      "x-accel-buffering": "no",
      [LEASE_HEADER]: lease,
    };
    return new Response(pipe.body, { headers });
  }

  async frames(request: Request): Promise<Response> {
    const attachment = this.#leases.get(request.headers.get(LEASE_HEADER) ?? "");
    const text = attachment && (await readBody(request));
    if (!attachment?.link.isLive()) return detail(423, "the lease is missing or has ended");
    try {
      const frame = text === undefined ? undefined : parseObject(text, "a frame");
      if (!frame || hasTooManyStatements(frame)) return detail(413, "the frame is too large");
      const syn = this.#core.receive(attachment, frame);
      if (!syn) return Response.json({});
      return Response.json({ syn }, { status: syn.retry === undefined ? 409 : 429, headers: retryAfter(syn.retry) });
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      attachment.finish(malformed(error.message));
      return detail(400, error.message);
    }
  }

  async #open(link: Link, request: Request): Promise<Attachment | undefined> {
    const clientId = request.headers.get(CLIENT_ID_HEADER) ?? "";
    if (!CLIENT_ID_PATTERN.test(clientId)) link.end(malformed(`${CLIENT_ID_HEADER} is missing or invalid`));
    const grant = !link.ended && (await this.#core.grant(link, headersOf(request)));
    if (!grant) return undefined;
    const text = await readBody(request);
    const frame = text ? parseObject(text, "a frame") : undefined;
    if (text === undefined || (frame && hasTooManyStatements(frame))) link.end(TOO_LARGE);
    return this.#core.open(link, { ...grant, clientId, frame });
  }
}
