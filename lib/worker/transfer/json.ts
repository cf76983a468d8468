/** The exported JSON file. It holds threads alone: nothing of a connection, and so no token. */
import * as z from "zod/mini";
import { parseJson } from "../../model/json.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Message } from "../../model/message.ts";
import { ProblemError } from "../../model/problem.ts";
import type { Transcript } from "../../model/thread.ts";

const FORMAT = "sidewire-threads";
const VERSION = 1;
/** A tool's input lies seven levels into the file. */
const MAX_DEPTH = LIMITS.jsonDepth + 7;

const text = z.optional(z.string());
const file = z.object({ type: z.literal("file"), url: z.string(), mediaType: z.string(), filename: text });
const metadata = z.optional(
  z.object({ purpose: text, diff: text, housekeeping: text, images: z.optional(z.array(file)) }),
);
const done = z.pipe(
  z.optional(z.unknown()),
  z.transform(() => "done" as const),
);

const part = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string(), metadata }),
  z.object({ type: z.literal("reasoning"), text: z.string(), state: done }),
  file,
  z.object({
    type: z.literal("tool"),
    toolInvocationId: z.string(),
    toolName: z.string(),
    input: z.record(z.string(), z.unknown()),
    state: done,
    output: z.optional(z.unknown()),
    isError: z.optional(z.boolean()),
    metadata,
  }),
]);

const message = z.object({
  role: z.enum(["user", "assistant"]),
  parts: z.array(part),
  status: z.optional(z.enum(["completed", "interrupted", "failed"])),
  error: text,
});

const exported = z.object({
  format: z.literal(FORMAT),
  version: z.literal(VERSION),
  threads: z.array(z.object({ title: text, settings: z.object({ system: text }), messages: z.array(message) })),
});

export function jsonOf(transcript: Transcript): string {
  return `${JSON.stringify({ format: FORMAT, version: VERSION, threads: [transcript] }, null, 2)}\n`;
}

function parsed(json: string): unknown {
  try {
    // Unlike the parser, `trim` knows the byte order mark that some editors add.
    return parseJson(json.trim(), MAX_DEPTH);
  } catch {
    throw new ProblemError("bad-import");
  }
}

/** Messages are numbered anew, so that no file can bring a loop or a repeated id. */
export function transcriptsIn(json: string): Transcript[] {
  const result = exported.safeParse(parsed(json));
  if (!result.success) throw new ProblemError("bad-import", result.error.issues[0]?.path.join("."));
  const idOf = (seq: number) => `imported-${seq}`;
  return result.data.threads.map((thread) => ({
    ...thread,
    messages: thread.messages.map(
      (message, index): Message => ({
        ...message,
        id: idOf(index + 1),
        seq: index + 1,
        parentId: index ? idOf(index) : null,
      }),
    ),
  }));
}
