import type { Fin } from "../wire/packet.ts";
import { FELL_BEHIND, LEASE_EXPIRED } from "./fins.ts";
import type { Settings } from "./options.ts";

/** A longer timer would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** The writing end of a socket or stream. */
export type Pipe = {
  send(packet: string): void;
  heartbeat(): void;
  /** Too much waits for the reader. */
  isBacklogged(): boolean;
  /** Sends the fin, and closes. */
  finish(fin: Fin): void;
};

/** The life of one connection: its heartbeat, its lease and its end. */
export class Link {
  readonly #pipe: Pipe;
  readonly #settings: Settings;
  readonly #cleanups: (() => void)[] = [];
  #controller: AbortController | undefined;
  #ended = false;
  #sentAt = 0;
  #expiresAt = Infinity;
  #cancelTimer: (() => void) | undefined;

  constructor(pipe: Pipe, settings: Settings) {
    this.#pipe = pipe;
    this.#settings = settings;
  }

  get ended(): boolean {
    return this.#ended;
  }

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#ended) this.#controller.abort();
    return this.#controller.signal;
  }

  onEnd(cleanup: () => void): void {
    if (this.#ended) cleanup();
    else this.#cleanups.push(cleanup);
  }

  /** Starts the lease and the heartbeat. */
  authorized(at: number): void {
    this.#sentAt = this.#settings.runtime.now();
    this.#expiresAt = at + this.#settings.maxLeaseLifetimeMs;
    this.#tick();
  }

  /** Whether it may still be used. It ends here if its lease has run out. */
  isLive(now = this.#settings.runtime.now()): boolean {
    if (!(now < this.#expiresAt)) this.end(LEASE_EXPIRED);
    return !this.#ended;
  }

  send(packet: string, now = this.#settings.runtime.now()): void {
    if (!this.isLive(now)) return;
    if (this.#pipe.isBacklogged()) this.end(FELL_BEHIND);
    else this.#write(now, () => this.#pipe.send(packet));
  }

  /** Without a fin, the peer has gone. */
  end(fin?: Fin): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#cancelTimer?.();
    if (fin) this.#write(0, () => this.#pipe.finish(fin));
    this.#controller?.abort();
    for (const cleanup of this.#cleanups.splice(0)) cleanup();
  }

  #write(now: number, write: () => void): void {
    this.#sentAt = now;
    try {
      write();
    } catch {
      // Some sockets throw once the peer has gone, before they report the close.
      this.end();
    }
  }

  #tick(): void {
    const { runtime, heartbeatIntervalMs, hibernatable } = this.#settings;
    const now = runtime.now();
    if (!this.isLive(now)) return;
    const interval = heartbeatIntervalMs || Infinity;
    if (Math.abs(now - this.#sentAt) >= interval) this.#write(now, () => this.#pipe.heartbeat());
    const wait = Math.min(interval, this.#sentAt + interval - now, hibernatable ? Infinity : this.#expiresAt - now);
    if (wait === Infinity || this.#ended) return;
    this.#cancelTimer = runtime.after(Math.min(wait, MAX_TIMER_MS), () => this.#tick());
  }
}
