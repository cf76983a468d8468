import type { Command } from "../../outbox/record.ts";
import { exceedsBytes, MAX_FRAME_BYTES } from "../wire/limits.ts";

const wrap = (statements: string) => `{"cmd":[${statements}]}`;
const ROOM_BYTES = MAX_FRAME_BYTES - wrap("").length;

/** Half of a surrogate pair, which is the only surrogate that `JSON.stringify` escapes. */
const ESCAPED_SURROGATE = /(?<!\\)((?:\\\\)*)\\ud[89a-f][0-9a-f]{2}/g;

/** Throws a `RangeError` if no frame can hold it. A sender's command may have a lone surrogate, and a host must not. */
export function statementText(protocol: string, seq: number, { method, params, meta }: Command): string {
  let text = JSON.stringify({ seq, protocol, method, params, meta });
  if (text.includes("\\ud")) text = text.replace(ESCAPED_SURROGATE, "$1\ufffd");
  if (exceedsBytes(text, ROOM_BYTES)) throw new RangeError("statewire: the command does not fit in a frame");
  return text;
}

/** Joins statements into one frame, for as long as they certainly fit. */
export class FrameBuilder {
  readonly #statements: string[] = [];
  #mostBytes = 0;

  get length(): number {
    return this.#statements.length;
  }

  get text(): string {
    return wrap(this.#statements.join(","));
  }

  /** False if it has to wait for the next frame. */
  add(statement: string): boolean {
    this.#mostBytes += statement.length * 3 + 1;
    if (this.length > 0 && this.#mostBytes > ROOM_BYTES) return false;
    this.#statements.push(statement);
    return true;
  }
}
