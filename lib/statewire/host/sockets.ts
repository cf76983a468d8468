import type { ContextEntry } from "../wire/frame.ts";
import { isRecord, isString, parseObject } from "../wire/json.ts";
import { exceedsBytes, MAX_FRAME_BYTES } from "../wire/limits.ts";
import { CLIENT_ID_PATTERN, WS_HEARTBEAT } from "../wire/names.ts";
import type { Selection } from "../wire/negotiation.ts";
import type { Fin } from "../wire/packet.ts";
import { ProtocolError } from "../wire/protocol-error.ts";
import { encodeValue } from "../wire/value.ts";
import type { Attachment } from "./attachment.ts";
import { type Core, type Grant, hasTooManyStatements } from "./core.ts";
import { closeCodeOf, finOfResponse, finPacket, malformed, TOO_LARGE } from "./fins.ts";
import type { Link, Pipe } from "./link.ts";

/** A reader may be this far behind for any number of packets, */
const BACKLOG_BYTES = 1024 * 1024;
/** and never further than this. */
const MAX_BACKLOG_BYTES = 64 * BACKLOG_BYTES;

export type Socket = {
  send(data: string): void;
  close(code?: number, reason?: string): void;
  /** The bytes that wait for the reader. Without it, a slow reader cannot be noticed. */
  readonly bufferedAmount?: number;
};

export type SocketConnection = {
  readonly clientId: string;
  /** Anything but a string is a protocol error. */
  message(data: unknown): void;
  /** Reports that the socket has closed. */
  close(): void;
};

/** What a socket that outlives its host needs in order to go on without a second hello. */
export type Resumption = { readonly documents: readonly number[]; readonly contexts: readonly ContextEntry[] };

export type SocketConnectOptions = {
  /** The upgrade's headers, which outrank those of the first message. */
  readonly headers?: Record<string, string>;
  /** The socket was authorized before, as `auth`, `selection` and `authorizedAt` say, and sends no headers. */
  readonly authorized?: boolean;
  readonly authorizedAt?: number;
  readonly selection?: Selection;
  readonly auth?: unknown;
  /** With `authorized`: it has had its hello too. */
  readonly resume?: Resumption;
  /** Runs before the hello. */
  readonly onAuthorized?: (auth: unknown, selection: Selection, authorizedAt: number) => void;
  /** Reports the latest `resume`, or `undefined` once the attach holds state that cannot be restored. */
  readonly onResumable?: (resume: Resumption | undefined) => void;
};

export const NO_HEADERS: Fin = { reason: "unauthorized", message: "the first message must bring headers, in time" };

export function finishSocket(socket: Socket, fin: Fin): void {
  socket.send(finPacket(fin));
  socket.close(closeCodeOf(fin));
}

/** Ask it before each packet whether the reader has fallen too far behind. */
export function backlogWatch(socket: Socket, queueSize: number): () => boolean {
  let queued = 0;
  return () => {
    const bytes = socket.bufferedAmount ?? 0;
    queued = bytes > 0 ? queued + 1 : 0;
    return bytes > (queued > queueSize ? BACKLOG_BYTES : MAX_BACKLOG_BYTES);
  };
}

const pipeOf = (socket: Socket, queueSize: number): Pipe => ({
  send: (packet) => socket.send(packet),
  heartbeat: () => socket.send(WS_HEARTBEAT),
  finish: (fin) => finishSocket(socket, fin),
  isBacklogged: backlogWatch(socket, queueSize),
});

const lowerCased = (headers: Record<string, string>) =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));

/** Its headers, under the upgrade's, and any frame that it holds; `undefined` if it brings no headers. */
export function readFirstMessage(text: string, upgradeHeaders: Record<string, string> = {}) {
  let first: Record<string, unknown>;
  try {
    first = parseObject(text, "the first message");
  } catch {
    return undefined;
  }
  const { headers, ...frame } = first;
  if (!isRecord(headers) || !Object.values(headers).every(isString)) return undefined;
  return {
    headers: { ...lowerCased(headers as Record<string, string>), ...lowerCased(upgradeHeaders) },
    frame: Object.keys(frame).length > 0 ? frame : undefined,
  };
}

function resumptionOf({ lanes, view, contexts }: Attachment): Resumption | undefined {
  for (const { lane, ephemeral } of lanes.values()) if (ephemeral && lane.watermark > 0) return undefined;
  return {
    documents: view.numbers,
    contexts: Array.from(contexts, ([protocol, value]) => ({ protocol, ...encodeValue(value) })),
  };
}

type Phase =
  | { readonly name: "new" }
  /** Messages wait, up to a frame's size in all, until the hello is out. */
  | { readonly name: "opening"; readonly waiting: string[]; units: number }
  | { readonly name: "attached"; readonly attachment: Attachment };

/** The WebSocket transport, over any text socket. */
export class SocketSession implements SocketConnection {
  readonly clientId: string;
  readonly link: Link;
  readonly #core: Core;
  readonly #options: SocketConnectOptions;
  #phase: Phase = { name: "new" };
  #cancelTimeout: (() => void) | undefined;

  constructor(core: Core, clientId: string, socket: Socket, options: SocketConnectOptions) {
    this.#core = core;
    this.#options = options;
    this.clientId = clientId;
    this.link = core.link(pipeOf(socket, core.settings.streamQueueSize));
    if (!CLIENT_ID_PATTERN.test(clientId)) this.link.end(malformed("the client id is invalid"));
    const { authorized, auth, selection, authorizedAt } = options;
    if (authorized && selection) {
      // Without the time of its authorization, a lease that can run out already has.
      const since = authorizedAt ?? (core.settings.maxLeaseLifetimeMs === Infinity ? 0 : -Infinity);
      void this.#open(async () => ({ auth, selection, authorizedAt: since }));
    } else if (authorized) this.link.end({ reason: "reconnect", code: "reauthorize" });
    else {
      this.#cancelTimeout = core.settings.runtime.after(core.settings.wsInitTimeoutMs, () => this.link.end(NO_HEADERS));
      this.link.onEnd(this.#cancelTimeout);
    }
  }

  readonly close = (): void => this.link.end();

  readonly message = (data: unknown): void => {
    if (!this.link.isLive()) return;
    const phase = this.#phase;
    if (!isString(data)) this.#finish(malformed("text frames only"));
    else if (exceedsBytes(data, MAX_FRAME_BYTES)) this.#finish(TOO_LARGE);
    else if (phase.name === "new") this.#begin(data);
    else if (phase.name === "attached") this.#receive(phase.attachment, data);
    else {
      phase.waiting.push(data);
      phase.units += data.length + 1;
      if (phase.units > MAX_FRAME_BYTES) this.#finish(TOO_LARGE);
    }
  };

  #finish(fin: Fin): void {
    this.#core.flush();
    this.link.end(fin);
  }

  #begin(text: string): void {
    const first = readFirstMessage(text, this.#options.headers);
    if (!first) this.link.end(NO_HEADERS);
    else if (first.frame && hasTooManyStatements(first.frame)) this.link.end(TOO_LARGE);
    else void this.#open(() => this.#authorize(first.headers), first.frame);
  }

  async #authorize(headers: Record<string, string>): Promise<Grant | undefined> {
    try {
      const grant = await this.#core.grant(this.link, headers);
      if (grant && !this.link.ended) this.#options.onAuthorized?.(grant.auth, grant.selection, grant.authorizedAt);
      return grant;
    } catch (error) {
      if (error instanceof Response) this.link.end(finOfResponse(error));
      else this.#core.abandon(this.link, error);
      return undefined;
    } finally {
      this.#cancelTimeout?.();
    }
  }

  async #open(authorize: () => Promise<Grant | undefined>, frame?: Record<string, unknown>): Promise<void> {
    const waiting: string[] = [];
    this.#phase = { name: "opening", waiting, units: 0 };
    const grant = await authorize();
    if (!grant) return;
    const { resume: resumed, onResumable } = this.#options;
    const onChange = onResumable && ((attachment: Attachment) => onResumable(resumptionOf(attachment)));
    const attachment = await this.#core.open(this.link, {
      ...grant,
      clientId: this.clientId,
      frame,
      resumed,
      onChange,
    });
    if (!attachment) return;
    this.#phase = { name: "attached", attachment };
    for (const text of waiting) this.message(text);
  }

  #receive(attachment: Attachment, text: string): void {
    if (text === WS_HEARTBEAT) {
      this.link.send(WS_HEARTBEAT);
      return;
    }
    try {
      const frame = parseObject(text, "a frame");
      const refusal = hasTooManyStatements(frame) ? this.#finish(TOO_LARGE) : this.#core.receive(attachment, frame);
      if (refusal) this.#core.refuse(attachment, refusal);
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      this.#finish(malformed(error.message));
    }
  }
}
