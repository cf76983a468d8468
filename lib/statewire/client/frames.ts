import type { StampedEntry } from "../../outbox/entry.ts";
import type { Command } from "../../outbox/record.ts";
import { exceedsBytes, MAX_FRAME_BYTES } from "../wire/limits.ts";
import type { Sender } from "./sender.ts";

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

/** A frame of as many of the first stamps as certainly fit and can be sent, or the reason why the first cannot. */
export async function buildFrame(
  protocol: string,
  entries: readonly StampedEntry[],
  sender: Sender | undefined,
): Promise<{ text: string; length: number } | { error: unknown }> {
  const statements: string[] = [];
  let mostBytes = 0;
  try {
    for (const entry of entries) {
      const { seq, wire } = entry.stamp;
      const text = statementText(protocol, seq, sender?.expand ? await sender.expand(wire, entry) : wire);
      mostBytes += text.length * 3 + 1;
      if (statements.length > 0 && mostBytes > ROOM_BYTES) break;
      statements.push(text);
    }
  } catch (error) {
    if (statements.length === 0) return { error };
  }
  return { text: wrap(statements.join(",")), length: statements.length };
}
