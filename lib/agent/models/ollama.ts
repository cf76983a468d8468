import type { LanguageModelV4CallOptions, LanguageModelV4StreamPart } from "@ai-sdk/provider";
import { z } from "zod";
import type { Runtime } from "../../io/runtime.ts";
import type { ModelChoice } from "../../model/connection.ts";
import type { ProblemError } from "../../model/problem.ts";
import { OLLAMA_STREAM, type StreamFormat } from "./deltas.ts";
import { bearer, type Endpoint, lookUp } from "./endpoint.ts";
import { problemOfStatus } from "./failure.ts";
import { gathering } from "./gather.ts";
import type { Model } from "./source.ts";

/** What Ollama gives a request that names no size, on a machine with little memory. */
const DEFAULT_CONTEXT_TOKENS = 4096;
/** Context is paid for in memory, so a larger one has to come from the model's own `num_ctx`. */
const MAX_CONTEXT_TOKENS = 32_768;
const REPLY_TOKENS = 2048;
/** For the chat template's own tokens, in each message. */
const TEMPLATE_TOKENS = 16;

const Tags = z.object({ models: z.array(z.object({ name: z.string() })) });
const Version = z.strictObject({ version: z.string() });
const Show = z.object({
  capabilities: z.array(z.string()).optional(),
  parameters: z.string().optional(),
  system: z.string().optional(),
  model_info: z.record(z.string(), z.unknown()).nullish(),
});

export async function listOllama(endpoint: Endpoint): Promise<ModelChoice[]> {
  const { models } = await lookUp(endpoint, `${endpoint.address}/api/tags`, { headers: bearer(endpoint.token) }, Tags);
  return models.map(({ name }) => ({ id: name }));
}

export function isOllama(endpoint: Endpoint): Promise<boolean> {
  return lookUp(endpoint, `${endpoint.address}/api/version`, { headers: bearer(endpoint.token) }, Version).then(
    () => true,
    () => false,
  );
}

/**
 * A model on Ollama's own API. `compatible` is the same model on one of its other APIs, which cannot size the
 * context and cut a long prompt in silence; that one gets only the prompts that are sure to fit.
 */
export async function ollamaModel(
  endpoint: Endpoint,
  id: string,
  runtime: Runtime,
  compatible?: Model,
): Promise<Model> {
  const headers = bearer(endpoint.token);
  const body = JSON.stringify({ model: id });
  const shown = await lookUp(endpoint, `${endpoint.address}/api/show`, { method: "POST", headers, body }, Show);
  const trained = Object.entries(shown.model_info ?? {}).find(([key]) => /^[^.]+\.context_length$/.test(key))?.[1];
  const limit = typeof trained === "number" ? trained : MAX_CONTEXT_TOKENS;
  const own = Number(/^num_ctx\s+(\d+)/m.exec(shown.parameters ?? "")?.[1] ?? DEFAULT_CONTEXT_TOKENS);
  const contextTokens = Math.min(limit, Math.max(own, MAX_CONTEXT_TOKENS));
  const defaultTokens = Math.min(limit, own);
  const can = (capability: string) => shown.capabilities?.includes(capability);
  const { createOllama } = await import("ollama-ai-provider-v2");
  const native = async (options: LanguageModelV4CallOptions) => {
    const { format, parts } = failureCarrier();
    const fetch = gathering(strictly(endpoint.fetch), format, runtime);
    const { stream } = await createOllama({ baseURL: `${endpoint.address}/api`, headers, fetch })(id).doStream(options);
    return { stream: stream.pipeThrough(parts) };
  };

  // Each change of size reloads the model, so it only ever doubles.
  let size = defaultTokens;
  return {
    contextTokens,
    images: can("vision"),
    tools: can("tools"),
    stream(options, promptTokens) {
      if (compatible && size === defaultTokens && surelyFits(options, size - (shown.system?.length ?? 0))) {
        return compatible.stream(options, promptTokens);
      }
      // Digits and rare words take up to three times the estimate, and a prompt that does not fit is refused.
      while (size < Math.min(3 * promptTokens + REPLY_TOKENS, contextTokens)) size = Math.min(2 * size, contextTokens);
      const ollama = { think: can("thinking") ?? false, options: { num_ctx: size } };
      return native({ ...options, providerOptions: { ollama } });
    },
  };
}

/** No token is shorter than a byte. */
function surelyFits({ prompt, tools }: LanguageModelV4CallOptions, contextTokens: number): boolean {
  const bytes = new TextEncoder().encode(JSON.stringify([prompt, tools])).length;
  return bytes + TEMPLATE_TOKENS * prompt.length < contextTokens;
}

/** Makes up for what the provider lacks. */
function strictly(send: typeof fetch): typeof fetch {
  return (url, init) => {
    const request = JSON.parse(String(init?.body));
    // It writes the content of a message with only images as an empty array, which Ollama refuses.
    for (const message of request.messages) if (Array.isArray(message.content)) message.content = "";
    // With these Ollama refuses a prompt that does not fit, and ends a reply that no longer does.
    return send(url, { ...init, body: JSON.stringify({ ...request, truncate: false, shift: false }) });
  };
}

/**
 * The provider skips the line in which Ollama says why a stream has failed, so that goes around it and takes the
 * place of the finish. To fail the stream instead would drop the text that is still on its way.
 */
function failureCarrier() {
  let error: ProblemError | undefined;
  const format: StreamFormat = {
    ...OLLAMA_STREAM,
    frame(line) {
      if (!line.startsWith('{"error":')) return OLLAMA_STREAM.frame(line);
      error ??= problemOfStatus(500, line, "model-error");
      return "";
    },
  };
  const parts = new TransformStream<LanguageModelV4StreamPart, LanguageModelV4StreamPart>({
    transform: (part, output) => output.enqueue(error && part.type === "finish" ? { type: "error", error } : part),
  });
  return { format, parts };
}
