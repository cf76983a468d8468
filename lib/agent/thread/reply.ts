/** The changes that an assistant's message goes through. */
import type { Message, Part } from "../../model/message.ts";
import { appendText } from "../../statewire/wire/text.ts";
import type { Chunk } from "../store.ts";

const CUT_OFF = "Interrupted. The tool may or may not have run.";
const NOT_RUN = "Not run: the user moved on without approving it.";

/** Where streamed text goes: on the last part if that is open and of its type, else in a new one. */
export function chunkFor({ parts }: Message, type: Chunk["type"], text: string): Chunk {
  const last = parts.at(-1);
  return { part: last?.type === type && last.state === "streaming" ? parts.length - 1 : parts.length, type, text };
}

export function withChunk(message: Message, { part, type, text }: Chunk): Message {
  const open = message.parts[part];
  const parts: Part[] =
    open?.type === type
      ? message.parts.with(part, { ...open, text: appendText(open.text, text) })
      : [...message.parts.map(closeText), { type, text, state: "streaming" }];
  return { ...message, parts };
}

export function closeText(part: Part): Part {
  return (part.type === "text" || part.type === "reasoning") && part.state === "streaming"
    ? { ...part, state: "done" }
    : part;
}

function closePart(part: Part): Part {
  if (part.type !== "tool" || part.state === "done") return closeText(part);
  return { ...part, state: "done", isError: true, output: part.state === "streaming" ? CUT_OFF : NOT_RUN };
}

export function sealed(reply: Message, status: NonNullable<Message["status"]>, error?: string): Message {
  return { ...reply, parts: reply.parts.map(closePart), status, ...(error !== undefined && { error }) };
}

export function isOpenReply(message: Message | undefined): message is Message {
  return message?.role === "assistant" && message.status === undefined;
}
