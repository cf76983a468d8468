import { backoffMs } from "../../io/backoff.ts";
import { delay, type Runtime } from "../../io/runtime.ts";
import { listen } from "../../io/signals.ts";
import type { Dial } from "../../io/socket.ts";
import type { LinkState } from "../../model/connection.ts";
import { Cell } from "../../model/watchable.ts";
import type { RequestOptions } from "../channel.ts";
import { AppwireClient } from "../client.ts";
import type { Dialect, Rpc } from "../dialect.ts";
import { toProblemError } from "../error.ts";
import { diagnose, type HubAddress, type HubFetch, hubFetch, socketUrl } from "../http.ts";
import { DIALECTS } from "../versions.ts";
import type { Hello, Notification, ReadResult, Thread } from "../wire.ts";

const PACE = { firstMs: 250, maxMs: 5000 };

/** Starting a daemon, or having a model compact a thread, takes a hub longer than other requests. */
export const SLOW = { timeoutMs: 5 * 60_000 };

/** What a home gives the driver. */
export type HubEnvironment = {
  readonly runtime: Runtime;
  /** Sockets to this hub, which carry `Authorization: Bearer <token>` and no `Origin`. */
  dial(hub: HubAddress): Dial;
  readonly fetch: typeof fetch;
};

export type HubListener = {
  /** Called at once if connected, and after every handshake. */
  connected?(dialect: Dialect): void;
  notified(notification: Notification): void;
};

/** The one connection to a hub, open for as long as anything uses it. */
export class Hub implements Rpc {
  readonly runtime: Runtime;
  readonly client: AppwireClient;
  readonly http: HubFetch;
  readonly link = new Cell<LinkState>({ status: "standby" });
  /** The hub's last handshake. */
  hello: Hello | undefined;
  readonly #signal: AbortSignal;
  #users = 0;

  constructor(address: HubAddress, { runtime, dial, fetch }: HubEnvironment, signal: AbortSignal) {
    this.runtime = runtime;
    this.#signal = signal;
    this.http = hubFetch(address, fetch);
    const url = socketUrl(address.address);
    this.client = new AppwireClient({ url, dial: dial(address), runtime, diagnose: () => diagnose(this.http) });
    this.client.state.subscribe(() => {
      const state = this.client.state.get();
      if (state.status === "connected") this.hello = state.hello;
      this.link.set(state.status === "connected" ? { status: "connected" } : state);
    });
    signal.addEventListener("abort", () => this.client.close(), { once: true });
  }

  /** Absent while not connected. */
  get dialect(): Dialect | undefined {
    const state = this.client.state.get();
    return state.status === "connected" ? DIALECTS.get(state.hello.protocolVersion) : undefined;
  }

  readonly reconnect = (): void => {
    if (this.#users > 0 && !this.#signal.aborted) this.client.open();
  };

  request<Result>(method: string, params: object, options?: RequestOptions<Result>): Promise<Result> {
    return this.client.request(method, params, options);
  }

  /** A thread without its transcript, or nothing if it cannot be read now. */
  readFields(ref: string): Promise<Thread | undefined> {
    return this.request<ReadResult>("thread/read", { ref, includeTurns: false }).then(
      ({ thread }) => thread,
      () => undefined,
    );
  }

  /** The wait before trying again. It ends early with `signal`. */
  pause(failures: number, signal: AbortSignal): Promise<void> {
    return delay(this.runtime, backoffMs(this.runtime, PACE, failures), signal).catch(() => {});
  }

  /** Keeps the connection open until `signal`. */
  use(signal: AbortSignal): void {
    if (signal.aborted) return;
    if (++this.#users === 1) this.reconnect();
    const leave = () => {
      if (--this.#users === 0) this.client.close();
    };
    signal.addEventListener("abort", leave, { once: true });
  }

  listen({ connected, notified }: HubListener, signal: AbortSignal): void {
    if (signal.aborted) return;
    const check = () => {
      if (this.dialect) connected?.(this.dialect);
    };
    listen([this.client.state], signal, check);
    signal.addEventListener("abort", this.client.onNotification(notified), { once: true });
    check();
  }

  /** Runs something that a user waits for, connecting first if need be. Rejects with a `ProblemError`. */
  async ask<Result>(task: (dialect: Dialect) => Promise<Result>): Promise<Result> {
    const done = new AbortController();
    this.use(done.signal);
    this.reconnect();
    try {
      const { protocolVersion } = await this.client.ready();
      return await task(DIALECTS.get(protocolVersion) as Dialect);
    } catch (error) {
      throw toProblemError(error);
    } finally {
      done.abort();
    }
  }
}
