import type { Runtime } from "../../io/runtime.ts";
import type { Answer } from "../wire/packet.ts";
import { encodeValue } from "../wire/value.ts";

const MAX_VERDICTS = 256;
const MAX_VERDICT_UNITS = 1 << 20;
const VERDICT_LIFETIME_MS = 300_000;

export type Verdict = Pick<Answer, "type" | "payload" | "code" | "message">;

/** Hears a lane's answers, as JSON. */
export type Listener = { answer(json: string): void };

type Running = {
  applied: boolean;
  /** Its verdict, held until the watermark is stored. */
  verdict?: string;
};

/** One sequence of commands: its watermark, what is running, and the latest verdicts. */
export class Lane {
  readonly protocol: string;
  /** The highest `seq` admitted. */
  watermark: number;
  /** Answers up to this `seq` may leave. Only a ledger keeps it below the watermark. */
  #released: number;
  readonly listeners = new Set<Listener>();
  readonly #runtime: Runtime;
  readonly #running = new Map<number, Running>();
  readonly #verdicts = new Map<number, { readonly json: string; readonly at: number }>();
  #verdictUnits = 0;
  readonly #prefix: string;

  constructor(runtime: Runtime, protocol: string, watermark: number) {
    this.#runtime = runtime;
    this.protocol = protocol;
    this.watermark = this.#released = watermark;
    this.#prefix = `{"protocol":${JSON.stringify(protocol)},"seq":`;
  }

  /** The watermark that clients are told. One that a crash could take back would look like a lost record. */
  get released(): number {
    return this.#released;
  }

  get inflight(): number {
    return this.#running.size;
  }

  admit(): void {
    this.#running.set(++this.watermark, { applied: false });
  }

  /** Lets out the answers up to `seq`, after a `dur` if the admission is safe. */
  release(seq: number, durable: boolean): void {
    if (seq <= this.#released) return;
    if (durable) this.#tell(`${this.#prefix}${seq},"dur":true}`);
    while (this.#released < seq) {
      const running = this.#running.get(++this.#released);
      if (running?.applied) this.#tell(this.#typed(this.#released, "applied"));
      if (running?.verdict) this.#conclude(this.#released, running.verdict);
    }
  }

  /** The highest `seq` that a ledger may store now, if any: every command held up to there has ended. */
  get storable(): number | undefined {
    let seq = this.#released;
    while (this.#running.get(seq + 1)?.verdict) seq++;
    return seq > this.#released ? seq : undefined;
  }

  applied(seq: number): void {
    const running = this.#running.get(seq);
    if (!running || running.applied || running.verdict) return;
    running.applied = true;
    if (seq <= this.#released) this.#tell(this.#typed(seq, "applied"));
  }

  /** Throws, changing nothing, if the payload has no JSON. */
  settle(seq: number, { type, code, message, payload }: Verdict): void {
    const running = this.#running.get(seq);
    if (!running) return;
    const { value, meta } = payload === undefined ? { value: undefined, meta: undefined } : encodeValue(payload);
    const rest = JSON.stringify({ type, code, message: message?.toWellFormed(), payload: value, meta });
    running.verdict = `${this.#prefix}${seq},${rest.slice(1)}`;
    if (seq <= this.#released) this.#conclude(seq, running.verdict);
  }

  /** Answers `crashed` to whatever is released and still runs. The rest may be sent again, so it gets no answer. */
  crash(): void {
    for (const seq of this.#running.keys()) if (seq <= this.#released) this.settle(seq, { type: "crashed" });
    this.#running.clear();
  }

  /** What a duplicate is told, if anything. */
  repeat(seq: number): string | undefined {
    const running = this.#running.get(seq);
    if (running) return running.applied && seq <= this.#released ? this.#typed(seq, "applied") : undefined;
    return this.#verdicts.get(seq)?.json ?? this.#typed(seq, "expired");
  }

  /** The answers that a client may have missed, for its hello. */
  retained(): string[] {
    this.#forget();
    return [...this.#verdicts.keys(), ...this.#running.keys()].flatMap((seq) => this.repeat(seq) ?? []);
  }

  #typed(seq: number, type: Answer["type"]): string {
    return `${this.#prefix}${seq},"type":"${type}"}`;
  }

  #conclude(seq: number, json: string): void {
    this.#running.delete(seq);
    this.#verdicts.set(seq, { json, at: this.#runtime.now() });
    this.#verdictUnits += json.length;
    this.#forget();
    this.#tell(json);
  }

  /** The newest verdict always stays. */
  #forget(): void {
    const oldest = this.#runtime.now() - VERDICT_LIFETIME_MS;
    for (const [seq, { json, at }] of this.#verdicts) {
      const { size } = this.#verdicts;
      if (size === 1 || (size <= MAX_VERDICTS && this.#verdictUnits <= MAX_VERDICT_UNITS && at >= oldest)) return;
      this.#verdicts.delete(seq);
      this.#verdictUnits -= json.length;
    }
  }

  #tell(json: string): void {
    for (const listener of this.listeners) listener.answer(json);
  }
}
