import { isolated } from "../listeners.ts";
import type { EvictEvent, SessionRecord, SessionStorage } from "../record.ts";
import { isQuotaError, type MaybePromise } from "./backend.ts";
import { addsEntry, type UpdateOf } from "./contents.ts";
import { checkLimits, fit, free, type Limits } from "./fitting.ts";
import type { StoredSession } from "./format.ts";
import { bytesOf, Shelf, type ShelfOptions } from "./shelf.ts";
import { type Retention, Sweeper } from "./sweeper.ts";

export type KeyValueOptions = ShelfOptions & {
  readonly key: string;
  readonly retention?: Retention;
  readonly limits?: Limits;
  readonly onError?: (error: unknown) => void;
  readonly onEvict?: (event: EvictEvent) => void;
};

export type Environment = { now(): number; uuid(): string; readonly updateOf: UpdateOf };

/** Calls `next` at once if the value is already there. */
function then<T, U>(value: MaybePromise<T>, next: (value: T) => MaybePromise<U>): MaybePromise<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}

/** A session as one string in a key-value backend. Making one only reads; `mount` puts it in use. */
export class KeyValueSession implements SessionStorage {
  readonly ready?: Promise<void>;
  protected readonly shelf: Shelf;
  protected readonly key: string;
  readonly #options: KeyValueOptions;
  readonly #environment: Environment;
  readonly #sweeper?: Sweeper;
  #stored: { text: string | null; session?: StoredSession } = { text: null };
  #saving?: { record: SessionRecord; done: Promise<void> };
  #isSynchronous = false;
  #corruption?: "found" | "reported";

  constructor(options: KeyValueOptions, environment: Environment) {
    const { key, retention, limits = {} } = options;
    this.#options = options;
    this.#environment = environment;
    this.key = key;
    this.shelf = new Shelf(options);
    checkLimits(limits);
    if (limits.totalBytes) this.shelf.requireListing("limits.totalBytes");
    if (retention) {
      this.shelf.requireListing("retention");
      const { now, updateOf } = environment;
      const [onEvict, onError] = [this.#reportEviction, this.#reportError];
      this.#sweeper = new Sweeper({ shelf: this.shelf, key, retention, now, updateOf, onEvict, onError });
    }
    this.ready = this.#hydrate();
    // `mount` reports a failure, and the client stops on it.
    this.ready?.catch(() => {});
  }

  /** Keeps sweeps off this record until `signal`, and sweeps the others. Resolves when that is done. */
  async mount(signal: AbortSignal): Promise<void> {
    this.shelf.mount(this.key, signal);
    try {
      await this.ready;
      if (signal.aborted) return;
      this.#reportCorruption();
      await this.shelf.inTurn(() => this.#sweeper?.sweep());
    } catch (error) {
      if (!signal.aborted) this.#reportError(error);
    }
  }

  load(): SessionRecord | null {
    return this.#saving?.record ?? this.#stored.session?.record ?? null;
  }

  async read(): Promise<SessionRecord | null> {
    try {
      await this.#refresh();
    } catch (error) {
      this.#reportError(error);
      throw error;
    }
    this.#reportCorruption();
    return this.load();
  }

  save(record: SessionRecord): void {
    const done = Promise.resolve(this.shelf.inTurn(() => this.#write(record))).finally(() => {
      if (this.#saving?.done === done) this.#saving = undefined;
    });
    this.#saving = { record, done };
    done.catch((error) => isQuotaError(error) || this.#reportError(error));
  }

  flush(): Promise<void> | undefined {
    return this.#saving?.done;
  }

  onEvict(event: Omit<EvictEvent, "key">): void {
    this.#reportEviction({ key: this.key, ...event });
  }

  /** It rises with every write, so it also tells which of two versions of the record is the later. */
  protected get savedAt(): number {
    return this.#stored.session?.savedAt ?? 0;
  }

  #hydrate(): Promise<void> | undefined {
    try {
      const refreshed = this.#refresh();
      return refreshed || this.#options.codec ? Promise.resolve(refreshed) : undefined;
    } catch (error) {
      return Promise.reject(error);
    }
  }

  #refresh(): MaybePromise<undefined> {
    return this.shelf.inTurn(() => {
      const reading = this.shelf.get(this.key);
      this.#isSynchronous = !(reading instanceof Promise);
      return then(reading, (text) => {
        if (text === this.#stored.text) return undefined;
        return then(text === null ? undefined : this.shelf.decode(this.key, text), (session) => {
          if (session === "corrupt") this.#corruption ??= "found";
          this.#stored = { text, session: session === "corrupt" ? undefined : session };
          return undefined;
        });
      });
    });
  }

  async #write(record: SessionRecord): Promise<void> {
    const adds = addsEntry(this.#stored.session?.record ?? null, record);
    const session = { savedAt: Math.max(this.#environment.now(), this.savedAt + 1), record };
    const write = { key: this.key, session, addsEntry: adds };
    const encoded = await fit(this.shelf, this.#options.limits ?? {}, this.#sweeper, write);
    await this.#put(encoded.text, adds);
    this.#stored = encoded;
  }

  async #put(text: string, adds: boolean): Promise<void> {
    const steps = this.#sweeper?.underPressure();
    for (;;) {
      try {
        return await this.shelf.set(this.key, text, this);
      } catch (error) {
        if (!isQuotaError(error)) throw error;
        if (adds && this.#isSynchronous) {
          await free(this.#sweeper, bytesOf(text));
          throw error;
        }
        if ((await steps?.next())?.done === false) continue;
        throw new Error("statewire: the session's storage is full", { cause: error });
      }
    }
  }

  #reportCorruption(): void {
    if (this.#corruption !== "found") return;
    this.#corruption = "reported";
    this.onEvict({ reason: "corrupt", dropped: [] });
  }

  readonly #reportEviction = (event: EvictEvent) => isolated(() => this.#options.onEvict?.(event));
  readonly #reportError = (error: unknown) => isolated(() => this.#options.onError?.(error));
}
