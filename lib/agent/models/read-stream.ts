import type { LanguageModelV4StreamPart, LanguageModelV4ToolCall } from "@ai-sdk/provider";
import type { Message, Part } from "../../model/message.ts";
import { ProblemError } from "../../model/problem.ts";
import type { Turn } from "../agent.ts";
import { wordsOf } from "./failure.ts";
import { type Piece, ThinkTags } from "./think-tags.ts";

export type Answer = {
  readonly calls: readonly LanguageModelV4ToolCall[];
  /** The model ran out of room. */
  readonly truncated: boolean;
};

/** Writes one response of the model into the reply. One that does not reach its end is a `ProblemError`. */
export async function readStream(
  stream: ReadableStream<LanguageModelV4StreamPart>,
  turn: Turn,
  conceal = (words: string) => words,
): Promise<Answer> {
  const tags = new ThinkTags();
  const calls: LanguageModelV4ToolCall[] = [];
  const firstPart = turn.reply().parts.length;
  const write = async (pieces: Iterable<Piece>) => {
    for (const piece of pieces) {
      if (piece.type === "rethink") await turn.revise((reply) => rethought(reply, firstPart));
      else turn.write(piece.type, piece.text);
    }
  };

  const reader = stream.getReader();
  try {
    for (;;) {
      const { value: part } = await reader.read().catch((error) => {
        throw error instanceof ProblemError ? error : new ProblemError("interrupted");
      });
      if (!part) throw new ProblemError("interrupted");
      switch (part.type) {
        case "text-delta":
          await write(tags.push(part.delta));
          break;
        case "reasoning-delta": {
          tags.separate();
          turn.write("reasoning", part.delta);
          const provider = part.providerMetadata;
          if (provider) await turn.revise((reply) => signed(reply, provider));
          break;
        }
        case "tool-call":
          calls.push(part);
          break;
        case "error":
          throw failureOf(part.error, conceal);
        case "finish": {
          const { unified, raw } = part.finishReason;
          if (unified === "content-filter") throw new ProblemError("model-error", raw);
          // Providers make up a finish for a stream that just stops, and then have no reason from the server.
          if (raw === undefined || unified === "error" || unified === "interrupted")
            throw new ProblemError("interrupted");
          return { calls, truncated: unified === "length" };
        }
      }
    }
  } finally {
    await write(tags.end());
    reader.cancel().catch(() => {});
  }
}

/** The SDK raises this one itself, for a stream that ends early; any other holds the server's words. */
function failureOf(error: unknown, conceal: (words: string) => string): ProblemError {
  if (error instanceof ProblemError) return error;
  const cutShort = error instanceof Error && /^AI_(InvalidResponseData|JSONParse)Error$/.test(error.name);
  if (cutShort) return new ProblemError("interrupted");
  const words = wordsOf((error as { value?: unknown } | undefined)?.value) ?? wordsOf(error);
  return new ProblemError("model-error", words && conceal(words));
}

function rethought(reply: Message, firstPart: number): Message {
  const rethink = (part: Part, index: number): Part =>
    index >= firstPart && part.type === "text" ? { type: "reasoning", text: part.text, state: "done" } : part;
  return { ...reply, parts: reply.parts.map(rethink) };
}

function signed(reply: Message, provider: object): Message {
  const last = reply.parts.at(-1);
  return last?.type === "reasoning"
    ? { ...reply, parts: reply.parts.with(-1, { ...last, metadata: { provider } }) }
    : reply;
}
