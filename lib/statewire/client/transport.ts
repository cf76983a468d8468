import type { Backoff } from "../../io/backoff.ts";
import type { ContextEntry } from "../wire/frame.ts";
import type { Fin } from "../wire/packet.ts";

export type AttachRequest = {
  readonly clientId: string;
  /** The negotiation headers. */
  readonly headers: Readonly<Record<string, string>>;
  /** The host has just refused the credentials. */
  readonly staleAuth: boolean;
  /** Rides the first message, so that the hello already reflects it. */
  readonly ctx?: readonly ContextEntry[];
};

/** Never called before `attach` has returned. Those that come after its signal are ignored. */
export type AttachEvents = {
  packet(text: string): void;
  /** Proof of life that is not a packet. */
  alive(): void;
  /** The transport's own reading of a refusal, such as an HTTP status. */
  fin(fin: Fin): void;
  dropped(error?: unknown): void;
};

export type Attach = {
  /** Frames arrive in the order given. A promise is the host's receipt, and never rejects. */
  send(frame: string): undefined | Promise<"sent" | "too-large">;
  /** Asks the host for a heartbeat. */
  ping?(): void;
};

/** One way of reaching one instance. It makes single attaches, and the session decides when. */
export type Transport = {
  attach(request: AttachRequest, events: AttachEvents, signal: AbortSignal): Attach;
  /** The host is part of this program: it speaks the newest wire, and cannot go silent without the link closing. */
  readonly local?: boolean;
  readonly backoff?: Backoff;
};
