/** Turns the end of a thread into a model's prompt. */
import type {
  JSONValue,
  LanguageModelV4Message,
  LanguageModelV4ToolResultPart,
  SharedV4ProviderOptions,
} from "@ai-sdk/provider";
import { capabilityFor } from "../../model/attachment.ts";
import type { Message, Part, ToolPart } from "../../model/message.ts";
import type { Problem } from "../../model/problem.ts";
import { base64Of, textOfBase64 } from "../file-data.ts";

const IMAGE_TOKENS = 1500;
const MESSAGE_TOKENS = 4;
const GO_ON = "Your last reply was cut off. Go on from exactly where it stopped, without repeating anything.";

type Content<Role> = Extract<LanguageModelV4Message, { role: Role }>["content"];

export type Prompt = {
  readonly messages: LanguageModelV4Message[];
  /** An estimate. */
  readonly tokens: number;
  /** Whether it holds older turns, which a smaller budget would leave out. */
  readonly shrinkable: boolean;
  /** What the model will not see. */
  readonly notices: readonly Problem[];
};

type Converted = { messages: LanguageModelV4Message[]; tokens: number; unseen: readonly string[] };

/** A little above what English takes. Other scripts take about a token for each character. */
export function estimateTokens(text: string): number {
  const plain = text.replace(/[^\0-\x7f]+/g, "").length;
  return Math.ceil(plain / 3.5) + text.length - plain;
}

/**
 * Takes whole turns from the newest back, while they fit the budget, and reads no further. The newest turn is
 * always whole: a server that cannot take it says so.
 */
export async function buildPrompt(
  reply: Message,
  history: AsyncIterable<Message>,
  images: boolean,
  budgetTokens: number,
): Promise<Prompt> {
  const taken: Converted[] = [];
  let tokens = 0;
  let turns = 0;
  let trimmed = false;
  let turn = [assistantMessages(reply, true)];
  let turnTokens = turn[0]?.tokens ?? 0;
  // Messages sent together, as steers are, make one newest turn.
  let newest: "ahead" | "within" | "behind" = "ahead";
  for await (const message of history) {
    if (message.role === "user") newest = newest === "ahead" ? "within" : newest;
    else if (newest === "within") newest = "behind";
    const converted = convert(message, images);
    turn.push(converted);
    turnTokens += converted.tokens;
    trimmed = newest === "behind" && tokens + turnTokens > budgetTokens;
    if (trimmed) break;
    if (message.role !== "user") continue;
    taken.push(...turn);
    tokens += turnTokens;
    if (newest === "behind") turns++;
    turn = [];
    turnTokens = 0;
  }
  const messages = taken.reverse().flatMap((each) => each.messages);
  if (messages.at(-1)?.role === "assistant") messages.push({ role: "user", content: [{ type: "text", text: GO_ON }] });
  const unseen = taken.flatMap((each) => each.unseen);
  const notices: Problem[] = [];
  if (trimmed) notices.push({ code: "context-trimmed" });
  if (unseen.length > 0) notices.push({ code: "attachment-unsupported", detail: [...new Set(unseen)].join(", ") });
  return { messages, tokens, shrinkable: turns > 0, notices };
}

/** A stored message never changes, so each is converted once, for models that see images and for those that do not. */
const converted = { seeing: new WeakMap<Message, Converted>(), blind: new WeakMap<Message, Converted>() };

function convert(message: Message, images: boolean): Converted {
  const cache = images ? converted.seeing : converted.blind;
  const result =
    cache.get(message) ?? (message.role === "user" ? userMessage(message, images) : assistantMessages(message));
  cache.set(message, result);
  return result;
}

function userMessage({ parts }: Message, images: boolean): Converted {
  const files: Content<"user"> = [];
  const texts: string[] = [];
  const unseen: string[] = [];
  for (const part of parts) {
    if (part.type === "text") texts.push(part.text);
    if (part.type !== "file") continue;
    const name = part.filename ?? part.mediaType;
    const data = base64Of(part.url);
    const kind = data !== undefined && capabilityFor(part.mediaType);
    if (data !== undefined && kind === "text-files") {
      texts.push(`<file name=${JSON.stringify(name)}>\n${textOfBase64(data)}\n</file>`);
    } else if (data !== undefined && kind === "images" && images) {
      files.push({ type: "file", mediaType: part.mediaType, data: { type: "data", data } });
    } else {
      unseen.push(name);
      texts.push(`[${name} was attached here, but you cannot see it.]`);
    }
  }
  const text = texts.join("\n\n");
  return {
    messages: [{ role: "user", content: text ? [...files, { type: "text", text }] : files }],
    tokens: MESSAGE_TOKENS + estimateTokens(text) + IMAGE_TOKENS * files.length,
    unseen,
  };
}

/** Each round of tool calls is an assistant's message and their results. Only the live reply keeps its reasoning. */
function assistantMessages({ parts }: Message, live = false): Converted {
  const messages: LanguageModelV4Message[] = [];
  let content: Content<"assistant"> = [];
  let results: LanguageModelV4ToolResultPart[] = [];
  let tokens = MESSAGE_TOKENS;
  const endRound = () => {
    if (content.length > 0) messages.push({ role: "assistant", content });
    if (results.length > 0) messages.push({ role: "tool", content: results });
    content = [];
    results = [];
  };
  for (const part of parts) {
    if (part.type === "tool") {
      const { toolInvocationId: toolCallId, toolName, input } = part;
      content.push({ type: "tool-call", toolCallId, toolName, input, ...optionsOf(part) });
      results.push({ type: "tool-result", toolCallId, toolName, output: outputOf(part) });
      tokens += estimateTokens(JSON.stringify([toolName, input, part.output]));
    } else if ((part.type === "text" && part.text.trim()) || (part.type === "reasoning" && live)) {
      if (results.length > 0) endRound();
      content.push({ type: part.type, text: part.text, ...optionsOf(part) });
      tokens += estimateTokens(part.text);
    }
  }
  endRound();
  return { messages, tokens, unseen: [] };
}

/** Some providers sign reasoning and tool calls, and want the signature back. */
function optionsOf({ metadata }: Part): { providerOptions?: SharedV4ProviderOptions } {
  return metadata?.provider ? { providerOptions: metadata.provider as SharedV4ProviderOptions } : {};
}

function outputOf({ output = null, isError }: ToolPart): LanguageModelV4ToolResultPart["output"] {
  if (typeof output === "string") return { type: isError ? "error-text" : "text", value: output };
  return { type: isError ? "error-json" : "json", value: output as JSONValue };
}
