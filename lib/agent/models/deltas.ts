/** How each kind of server streams, as far as gathering has to know. */
import { createParser } from "eventsource-parser";

const MAX_EVENT_CHARS = 2 ** 26;

/** The text that an event adds is `delta[field]`. Events with the same `field` and `block` add to the same text. */
export type Plain = { readonly delta: Record<string, unknown>; readonly field: string; readonly block?: unknown };

export type StreamFormat = {
  /** Returns what to feed the stream's text to. */
  split(onEvent: (data: string) => void): (text: string) => void;
  frame(data: string): string;
  /** Nothing, or a throw, for an event that is more than some text. */
  // biome-ignore lint/suspicious/noExplicitAny: only a few fields are looked at, and the provider checks them all
  plainOf(event: any): Plain | undefined;
};

const EVENT_STREAM: Omit<StreamFormat, "plainOf"> = {
  split: (onEvent) => createParser({ maxBufferSize: MAX_EVENT_CHARS, onEvent: ({ data }) => onEvent(data) }).feed,
  frame: (data) => `data: ${data.replaceAll("\n", "\ndata: ")}\n\n`,
};

/** A delta that has one of these fields, and nothing else beside its label. */
function only(delta: Plain["delta"], label: string, fields: readonly string[], block?: unknown): Plain | undefined {
  const [field = "", other] = Object.keys(delta).filter((key) => key !== label && delta[key]);
  return fields.includes(field) && typeof delta[field] === "string" && !other ? { delta, field, block } : undefined;
}

export const OPENAI_STREAM: StreamFormat = {
  ...EVENT_STREAM,
  plainOf: ({ choices: [{ delta, finish_reason }], error }) =>
    finish_reason || error ? undefined : only(delta, "role", ["content", "reasoning_content", "reasoning"]),
};

export const ANTHROPIC_STREAM: StreamFormat = {
  ...EVENT_STREAM,
  plainOf: ({ type, delta, index }) =>
    type === "content_block_delta" ? only(delta, "type", ["text", "thinking"], index) : undefined,
};

export const OLLAMA_STREAM: StreamFormat = {
  split(onEvent) {
    let rest = "";
    return (text) => {
      const lines = text.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      for (const line of lines) onEvent(line);
    };
  },
  frame: (data) => `${data}\n`,
  plainOf: ({ message, done }) => (done ? undefined : only(message, "role", ["content", "thinking"])),
};
