import { backoffMs } from "../io/backoff.ts";
import { type Runtime, systemRuntime } from "../io/runtime.ts";
import type { Dial } from "../io/socket.ts";
import { type Problem, ProblemError } from "../model/problem.ts";
import { Cell, type Watchable } from "../model/watchable.ts";
import { Channel, type RequestOptions } from "./channel.ts";
import { AppwireError, UnansweredError } from "./error.ts";
import { DIALECTS, TARGET_VERSION } from "./versions.ts";
import type { Hello, Notification } from "./wire.ts";

const RECONNECT = { firstMs: 250, maxMs: 5000 };

export type AppwireOptions = {
  /** The hub's socket, such as `ws://127.0.0.1:9180/rpc`. */
  readonly url: string;
  /** Must send `Authorization: Bearer <token>` and no `Origin`. */
  readonly dial: Dial;
  readonly runtime?: Runtime;
  /** Tells why a socket would not open, which a browser's socket keeps to itself. It does not reject. */
  readonly diagnose?: () => Promise<Problem>;
};

export type AppwireState =
  | { readonly status: "standby" | "connecting" }
  | { readonly status: "connected"; readonly hello: Hello }
  | { readonly status: "retrying" | "stopped"; readonly problem: Problem };

/** A connection to an Evener hub. It learns the hub's version and reconnects, but never repeats a request. */
export class AppwireClient {
  readonly #options: AppwireOptions;
  readonly #runtime: Runtime;
  readonly #state = new Cell<AppwireState>({ status: "standby" });
  readonly #listeners = new Set<(notification: Notification) => void>();
  #channel: Channel | undefined;
  #cancelTimer = () => {};
  #version = TARGET_VERSION;
  #failures = 0;

  constructor(options: AppwireOptions) {
    this.#options = options;
    this.#runtime = options.runtime ?? systemRuntime;
  }

  get state(): Watchable<AppwireState> {
    return this.#state;
  }

  /** Connects, and stays connected until `close`. If this first attempt fails, it rejects and stays closed. */
  async connect(): Promise<Hello> {
    this.open();
    try {
      return await this.ready();
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Dials now, unless connected or about to be, and keeps trying until `close`. */
  open(): void {
    const { status } = this.#state.get();
    if (status === "connected" || status === "connecting") return;
    this.#dial();
    this.#state.set({ status: "connecting" });
  }

  /** The outcome of the attempt under way. Rejects with a `ProblemError`. */
  ready(): Promise<Hello> {
    return new Promise((resolve, reject) => {
      const check = () => {
        const state = this.#state.get();
        if (state.status === "connecting") return;
        unsubscribe();
        if (state.status === "connected") resolve(state.hello);
        else if ("problem" in state) reject(new ProblemError(state.problem.code, state.problem.detail));
        else reject(new ProblemError("unreachable"));
      };
      const unsubscribe = this.#state.subscribe(check);
      check();
    });
  }

  close(): void {
    this.#hangUp();
    this.#failures = 0;
    this.#state.set({ status: "standby" });
  }

  /** Rejects with the hub's `AppwireError`, or with an `UnansweredError` after a timeout or a lost socket. */
  request<Result>(method: string, params: object = {}, options?: RequestOptions<Result>): Promise<Result> {
    const channel = this.#state.get().status === "connected" ? this.#channel : undefined;
    return channel?.request(method, params, options) ?? Promise.reject(new UnansweredError("not connected"));
  }

  onNotification(listener: (notification: Notification) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  #hangUp(): void {
    this.#cancelTimer();
    this.#channel?.close();
    this.#channel = undefined;
  }

  #dial(): void {
    this.#hangUp();
    const { url, dial, diagnose } = this.#options;
    const channel = new Channel(url, dial, this.#runtime, {
      open: () => void this.#greet(channel),
      notification: (notification) => {
        for (const listener of [...this.#listeners]) listener(notification);
      },
      lost: async (wasOpen) => this.#fail(channel, wasOpen || !diagnose ? { code: "unreachable" } : await diagnose()),
    });
    this.#channel = channel;
  }

  /** A hub takes only its own version, and names it in its refusal of any other. */
  async #greet(channel: Channel, mayAskAgain = true): Promise<void> {
    let hello: Hello;
    try {
      hello = await channel.request("initialize", {
        protocolVersion: this.#version,
        clientInfo: { name: "sidewire", version: "1" },
        capabilities: { experimentalApi: false },
      });
    } catch (error) {
      if (!(error instanceof AppwireError)) return this.#fail(channel, { code: "unreachable" });
      const wanted = /^protocol version .*"([^"]+)"/.exec(error.message)?.[1];
      if (!wanted) return this.#fail(channel, { code: "protocol-error", detail: error.message });
      if (!mayAskAgain || !DIALECTS.has(wanted)) return this.#fail(channel, mismatch(wanted));
      this.#version = wanted;
      return this.#greet(channel, false);
    }
    if (channel !== this.#channel) return;
    if (hello?.protocolVersion !== this.#version) return this.#fail(channel, { code: "wrong-server" });
    channel.notify("initialized");
    this.#failures = 0;
    this.#state.set({ status: "connected", hello });
  }

  #fail(channel: Channel, problem: Problem): void {
    if (channel !== this.#channel) return;
    this.#hangUp();
    const isFinal = problem.code === "token-refused" || problem.code === "version-mismatch";
    if (!isFinal) {
      const waitMs = backoffMs(this.#runtime, RECONNECT, ++this.#failures);
      this.#cancelTimer = this.#runtime.after(waitMs, () => this.#dial());
    }
    this.#state.set({ status: isFinal ? "stopped" : "retrying", problem });
  }
}

function mismatch(wanted: string): Problem {
  return { code: "version-mismatch", detail: `hub: ${wanted}; Sidewire: ${[...DIALECTS.keys()].join(", ")}` };
}
