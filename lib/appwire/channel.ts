import type { Runtime } from "../io/runtime.ts";
import type { Dial, Socket } from "../io/socket.ts";
import { AppwireError, UnansweredError } from "./error.ts";
import type { Notification } from "./wire.ts";

const REQUEST_TIMEOUT_MS = 30_000;
const DIAL_TIMEOUT_MS = 10_000;
const PING_EVERY_MS = 20_000;
const SILENCE_MS = 10_000;

export type RequestOptions<Result> = {
  readonly timeoutMs?: number;
  /** Runs before any later frame is handled, which code after an `await` cannot count on. */
  readonly onResult?: (result: Result) => void;
};

export type ChannelEvents = {
  open(): void;
  notification(notification: Notification): void;
  /** Not called after `close()`. */
  lost(wasOpen: boolean): void;
};

type Call = { resolve(result: unknown): void; reject(error: Error): void };

/** One socket, with its open requests and its heartbeat. Nothing that it carried is delivered once it has ended. */
export class Channel {
  readonly #runtime: Runtime;
  readonly #events: ChannelEvents;
  readonly #socket: Socket;
  readonly #calls = new Map<number, Call>();
  #state: "dialling" | "open" | "ended" = "dialling";
  #lastId = 0;
  #heard = false;
  #cancelTimer: () => void;

  constructor(url: string, dial: Dial, runtime: Runtime, events: ChannelEvents) {
    this.#runtime = runtime;
    this.#events = events;
    this.#cancelTimer = runtime.after(DIAL_TIMEOUT_MS, () => this.#lose());
    this.#socket = dial(url, [], {
      open: () => {
        this.#state = "open";
        this.#after(PING_EVERY_MS, () => this.#ping());
        events.open();
      },
      message: (text) => this.#receive(text),
      close: () => this.#lose(),
    });
  }

  request<Result>(method: string, params: object, options: RequestOptions<Result> = {}): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.#state !== "open") throw new UnansweredError("not connected");
      const id = ++this.#lastId;
      const end = () => {
        cancel();
        this.#calls.delete(id);
      };
      const call: Call = {
        resolve(result) {
          end();
          resolve(result as Result);
          options.onResult?.(result as Result);
        },
        reject(error) {
          end();
          reject(error);
        },
      };
      const cancel = this.#runtime.after(options.timeoutMs ?? REQUEST_TIMEOUT_MS, () =>
        call.reject(new UnansweredError(`${method} timed out`)),
      );
      this.#calls.set(id, call);
      this.#socket.send(JSON.stringify({ id, method, params }));
    });
  }

  notify(method: string): void {
    if (this.#state === "open") this.#socket.send(JSON.stringify({ method, params: {} }));
  }

  close(): void {
    if (this.#state === "ended") return;
    this.#state = "ended";
    this.#cancelTimer();
    this.#socket.close();
    for (const call of [...this.#calls.values()]) call.reject(new UnansweredError("the connection was lost"));
  }

  #lose(): void {
    if (this.#state === "ended") return;
    const wasOpen = this.#state === "open";
    this.close();
    this.#events.lost(wasOpen);
  }

  #receive(text: string): void {
    if (this.#state !== "open") return;
    this.#heard = true;
    const frame = parseFrame(text);
    // A frame may have been a change to a thread, and only a new read makes up for one that is missed.
    if (!frame) this.#lose();
    else if (frame.method) this.#events.notification({ params: {}, ...frame } as Notification);
    else if (frame.error) this.#calls.get(Number(frame.id))?.reject(new AppwireError(frame.error));
    else this.#calls.get(Number(frame.id))?.resolve(frame.result);
  }

  #after(ms: number, callback: () => void): void {
    this.#cancelTimer();
    this.#cancelTimer = this.#runtime.after(ms, callback);
  }

  #ping(): void {
    const id = ++this.#lastId;
    const check = () => {
      if (this.#heard) this.#after(PING_EVERY_MS - SILENCE_MS, () => this.#ping());
      // A hub may answer in order, so an earlier request excuses the silence until its own timeout.
      else if ([...this.#calls.keys()].some((open) => open < id)) this.#after(SILENCE_MS, check);
      else this.#lose();
    };
    this.#heard = false;
    this.#after(SILENCE_MS, check);
    this.#socket.send(JSON.stringify({ id, method: "ping", params: {} }));
  }
}

type Frame = { id?: number; method?: string; result?: unknown; error?: ConstructorParameters<typeof AppwireError>[0] };

function parseFrame(text: string): Frame | undefined {
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return undefined;
  }
}
