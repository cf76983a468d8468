import { type ContextEntry, isOversizedContext } from "../wire/frame.ts";
import { isRecord } from "../wire/json.ts";
import { encodeValue } from "../wire/value.ts";

export type Context = Readonly<Record<string, unknown>>;

type Kept = { readonly entry: ContextEntry; readonly value: Context; readonly text: string };

/** The latest context of each protocol, and which of them the current attach has. */
export class Contexts {
  readonly #latest = new Map<string, Kept>();
  readonly #installed = new Map<string, string>();

  /** Whether the current attach was given any, so that one may be what the host objects to. */
  get anyInstalled(): boolean {
    return this.#installed.size > 0;
  }

  set(protocol: string, value: Context): void {
    if (!isRecord(value)) throw new TypeError("statewire: a context must be a plain object");
    const entry = { protocol, ...encodeValue(value) };
    if (isOversizedContext(entry)) throw new RangeError("statewire: a context may take at most 64 KiB");
    this.#latest.set(protocol, { entry, value, text: JSON.stringify(entry) });
  }

  /** A new attach has none. */
  reset(): void {
    this.#installed.clear();
  }

  /** Those that the attach lacks and can take, which from now on count as installed. */
  take(accepts: (protocol: string) => boolean): Kept[] {
    const due = [...this.#latest.values()].filter(
      ({ entry, text }) => accepts(entry.protocol) && this.#installed.get(entry.protocol) !== text,
    );
    for (const { entry, text } of due) this.#installed.set(entry.protocol, text);
    return due;
  }
}
