import { type Backoff, backoffMs } from "../../io/backoff.ts";
import type { Runtime } from "../../io/runtime.ts";
import { HEARTBEAT_MS, SILENCE_MS } from "../wire/limits.ts";
import type { Fin } from "../wire/packet.ts";
import {
  CONNECTED,
  CONNECTING,
  type ConnectionState,
  errorText,
  initialState,
  type RetryCause,
  type StopReason,
  type Wake,
} from "./connection.ts";
import type { Transport } from "./transport.ts";

const BACKOFF: Backoff = { firstMs: 1000, maxMs: 5000 };
const HEALTHY_MS = 30_000;
const SLOW_DIAL_MS = 5000;
const MAX_HINT_MS = 600_000;

type Retry = { cause: RetryCause; code?: string; message?: string; lastError?: string };

type LinkOwner = {
  /** Makes one attach, which lasts until `signal`. */
  dial(staleAuth: boolean, signal: AbortSignal): void;
  ping(): void;
  changed(): void;
};

/** Decides when to dial, wait and give up. At any time it has one attach, one wait or neither. */
export class Link {
  readonly #runtime: Runtime;
  readonly #transport: Transport;
  readonly #owner: LinkOwner;
  #state: ConnectionState;
  /** Ends the current attach or wait, and its timers. */
  #phase = new AbortController();
  #redials = 0;
  #staleAuth = false;
  /** When the current dial began, or the hello came. */
  #since = 0;
  #heardAt = 0;
  /** The end of the wait that the host asked for. */
  #notBefore = 0;

  constructor(runtime: Runtime, transport: Transport, deferred: boolean, owner: LinkOwner) {
    this.#runtime = runtime;
    this.#transport = transport;
    this.#owner = owner;
    this.#state = initialState(deferred);
  }

  get state(): ConnectionState {
    return this.#state;
  }

  /** Starts afresh, whatever it was doing. */
  connect(): void {
    this.#redials = 0;
    this.#dial(CONNECTING);
  }

  heard(): void {
    this.#heardAt = this.#runtime.now();
  }

  /** The hello has come. The owner tells its listeners once the rest of that packet is in. */
  established(): void {
    this.#state = CONNECTED;
    this.#staleAuth = false;
    this.#since = this.#runtime.now();
  }

  dropped(error?: unknown): void {
    this.#retry({ cause: "dropped", ...(error !== undefined && { lastError: errorText(error) }) });
  }

  /** `hasWork`: there is something to send, so even an idle host is wanted. */
  finished({ reason, retry, status: _status, ...details }: Fin, hasWork: boolean): void {
    const { payload: _payload, ...words } = details;
    if (reason === "forbidden" || reason === "protocol-error" || reason === "gone") {
      this.stop(reason as StopReason, details);
    } else if (reason === "unauthorized") {
      const isSecond = this.#staleAuth;
      this.#staleAuth = true;
      if (isSecond) this.stop("unauthorized", details);
      else this.#retry({ cause: "unauthorized", ...words }, retry);
    } else if (reason === "idle" && !hasWork) {
      this.#enter({ status: "standby", reason: "idle", degraded: false });
    } else {
      this.#retry({ cause: reason === "reconnect" || reason === "idle" ? "reconnect" : "error", ...words }, retry);
    }
  }

  stop(reason: StopReason, details: Pick<Fin, "code" | "message" | "payload">): void {
    this.#enter({ status: "stopped", degraded: true, reason, ...details });
  }

  wake(wake: Wake): void {
    const state = this.#state;
    const now = this.#runtime.now();
    if (state.status === "standby" || state.status === "stopped") return;
    if (state.status === "connected") {
      if (wake === "return") this.connect();
    } else if (state.status === "connecting" || state.nextRetryAt === undefined) {
      if (now - this.#since >= SLOW_DIAL_MS) this.#dial(state);
    } else if (now < this.#notBefore) {
      this.#wait({ ...state, nextRetryAt: this.#notBefore }, this.#notBefore - now);
    } else this.#dial({ status: "retrying", degraded: true, attempt: state.attempt });
  }

  close(): void {
    this.#phase.abort();
  }

  #retry(retry: Retry, hintMs = 0): void {
    const now = this.#runtime.now();
    if (this.#state.status === "connected" && now - this.#since >= HEALTHY_MS) this.#redials = 0;
    // A host that reports an error gets no immediate redial.
    this.#redials = Math.max(this.#redials + 1, retry.cause === "error" ? 2 : 1);
    const attempt = this.#redials;
    const hint = Math.min(hintMs, MAX_HINT_MS);
    const backoff = attempt === 1 ? 0 : backoffMs(this.#runtime, this.#transport.backoff ?? BACKOFF, attempt - 1);
    const waitMs = Math.max(hint, backoff);
    this.#notBefore = now + hint;
    if (waitMs === 0 && retry.cause !== "unauthorized") this.#dial(CONNECTING);
    else this.#wait({ status: "retrying", degraded: true, attempt, ...retry, nextRetryAt: now + waitMs }, waitMs);
  }

  #wait(state: ConnectionState & { status: "retrying" }, ms: number): void {
    this.#enter(state, (signal) => {
      const cancel = this.#runtime.after(ms, () =>
        this.#dial({ status: "retrying", degraded: true, attempt: state.attempt }),
      );
      signal.addEventListener("abort", cancel);
    });
  }

  #dial(state: ConnectionState): void {
    this.#enter(state, (signal) => {
      this.#since = this.#heardAt = this.#runtime.now();
      if (!this.#transport.local) this.#watchSilence(signal);
      this.#owner.dial(this.#staleAuth, signal);
    });
  }

  /** One timer for the whole attach, where one per packet would cost every token. */
  #watchSilence(signal: AbortSignal): void {
    const check = () => {
      const now = this.#runtime.now();
      // The wall clock may have been set back.
      this.#heardAt = Math.min(this.#heardAt, now);
      const quietMs = now - this.#heardAt;
      if (quietMs >= SILENCE_MS) return this.dropped("the host went silent");
      cancel = this.#runtime.after((quietMs < HEARTBEAT_MS ? HEARTBEAT_MS : SILENCE_MS) - quietMs, check);
      if (quietMs >= HEARTBEAT_MS) this.#owner.ping();
    };
    let cancel = this.#runtime.after(HEARTBEAT_MS, check);
    signal.addEventListener("abort", () => cancel());
  }

  /** Listeners hear last, since one of them may start the next phase. */
  #enter(state: ConnectionState, begin?: (signal: AbortSignal) => void): void {
    const previous = this.#phase;
    this.#phase = new AbortController();
    this.#state = state;
    previous.abort();
    begin?.(this.#phase.signal);
    this.#owner.changed();
  }
}
