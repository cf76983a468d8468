import { childOf, listen } from "../io/signals.ts";
import type { Link } from "../model/backend.ts";
import type { LinkState } from "../model/connection.ts";
import type { Problem } from "../model/problem.ts";
import { Cell } from "../model/watchable.ts";
import type { Environment } from "./environment.ts";

/** How long a link may be kept while others wait for a place. */
const TURN_MS = 15_000;
/** How long a link is retried in the background before it is left to the alarm. */
const PATIENCE_MS = 10_000;
/** How long a link outlasts its reason, since a host may answer a send before it shows the run. */
const LINGER_MS = 2_000;

export type Tied<L> = { readonly link: L; readonly signal: AbortSignal };

type Clock = "turn" | "patience" | "linger";

/** A link that the scheduler opens and closes, and what is known of it in between. */
export class Tether<L extends Link> {
  readonly tied = new Cell<Tied<L> | undefined>(undefined);
  /** Why the last dial failed. It stands through later dials, and while closed, until one succeeds. */
  trouble: Problem | undefined;
  /** Closed for its trouble, until the next reason to try again. */
  parked = false;
  readonly #env: Environment;
  readonly #clocks = new Map<Clock, (() => void) | "expired">();
  #controller: AbortController | undefined;

  constructor(env: Environment) {
    this.#env = env;
  }

  /** A server that could not be reached stays so while it is dialled again. */
  get state(): LinkState {
    const idle: LinkState = this.trouble ? { status: "retrying", problem: this.trouble } : { status: "standby" };
    const state = this.tied.get()?.link.link.get() ?? idle;
    return state.status === "connecting" && this.trouble?.code === "unreachable" ? idle : state;
  }

  expired(clock: Clock): boolean {
    return this.#clocks.get(clock) === "expired";
  }

  /** The link ends with `parent` at the latest. */
  open(parent: AbortSignal, dial: (signal: AbortSignal) => L): Tied<L> {
    this.#controller = childOf(parent);
    const { signal } = this.#controller;
    const tied = { link: dial(signal), signal };
    const observe = () => {
      const state = tied.link.link.get();
      if ("problem" in state) this.trouble = state.problem;
      else if (state.status === "connected") this.trouble = undefined;
      if (state.status !== "connecting") this.#run("patience", PATIENCE_MS, this.trouble !== undefined);
      this.#env.changed();
    };
    signal.addEventListener("abort", () => {
      for (const clock of this.#clocks.keys()) this.#run(clock, 0, false);
      this.tied.set(undefined);
      this.#env.changed();
    });
    this.parked = false;
    this.#run("turn", TURN_MS, true);
    listen([tied.link.link], signal, observe);
    observe();
    this.tied.set(tied);
    return tied;
  }

  close(): void {
    this.#controller?.abort();
  }

  /** Counts the time since an open link was last needed. */
  linger(unneeded: boolean): void {
    this.#run("linger", LINGER_MS, unneeded);
  }

  /** Has a link in trouble tried again now. */
  retry(): void {
    this.parked = false;
    if (!this.trouble) return;
    this.#run("patience", 0, false);
    this.tied.get()?.link.reconnect();
    if (this.tied.get()) this.#run("patience", PATIENCE_MS, true);
    this.#env.changed();
  }

  #run(clock: Clock, ms: number, running: boolean): void {
    const timer = this.#clocks.get(clock);
    if (!running) {
      if (timer !== "expired") timer?.();
      this.#clocks.delete(clock);
    } else if (!timer) {
      const expire = () => {
        this.#clocks.set(clock, "expired");
        this.#env.changed();
      };
      this.#clocks.set(clock, this.#env.runtime.after(ms, expire));
    }
  }
}
