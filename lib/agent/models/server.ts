import { z } from "zod";
import { type Runtime, systemRuntime } from "../../io/runtime.ts";
import type { ModelChoice } from "../../model/connection.ts";
import { ProblemError } from "../../model/problem.ts";
import { ANTHROPIC_STREAM, OPENAI_STREAM } from "./deltas.ts";
import { bearer, type Endpoint, lookUp } from "./endpoint.ts";
import { gathering } from "./gather.ts";
import { isOllama, listOllama, ollamaModel } from "./ollama.ts";
import type { Model, ModelSource, ModelTraits } from "./source.ts";

export type ModelKind = "openai" | "ollama" | "anthropic";

export type ModelServer = {
  readonly kind: ModelKind;
  /** The API's base URL, such as `https://api.openai.com/v1`; for Ollama, its root. */
  readonly address: string;
  readonly token?: string;
  /** The default model; without it, the first that the server lists. */
  readonly model?: string;
  readonly fetch?: typeof fetch;
};

/** A shorter token is a placeholder, such as `ollama`, and may well be a word of the message. */
const SECRET_CHARS = 8;
const ANTHROPIC_HEADERS = { "anthropic-version": "2023-06-01", "anthropic-dangerous-direct-browser-access": "true" };

const tokens = z.number().positive().optional().catch(undefined);
/** The context size has no standard key: these are OpenRouter's, Groq's, vLLM's and Anthropic's. */
const Listing = z.object({
  data: z
    .array(
      z.object({
        id: z.string(),
        display_name: z.string().optional().catch(undefined),
        context_length: tokens,
        context_window: tokens,
        max_model_len: tokens,
        max_input_tokens: tokens,
        architecture: z
          .object({ input_modalities: z.array(z.string()) })
          .optional()
          .catch(undefined),
      }),
    )
    // An Ollama with no models.
    .nullable(),
});

/** An error is shown and stored, and some servers quote the key in it. */
const withoutKey = (words: string, token: string) =>
  token.length < SECRET_CHARS ? words : words.replaceAll(token, "[token]");

export function endpointOf({ address, token = "", fetch: send = fetch }: ModelServer): Endpoint {
  const guarded: typeof fetch = async (url, init) => {
    // A redirect could take the key and the conversation to another server.
    const response = await send(url, { ...init, redirect: "manual", credentials: "omit" }).catch((error) => {
      // All that `fetch` says of a server that it cannot reach is that it failed.
      throw error instanceof TypeError ? new ProblemError("unreachable", new URL(address).origin) : error;
    });
    return response.status < 400 ? response : new Response(withoutKey(await response.text(), token), response);
  };
  return { address, token, fetch: guarded };
}

export const headersFor = (kind: ModelKind, token: string): Record<string, string> =>
  kind === "anthropic" ? { ...ANTHROPIC_HEADERS, "x-api-key": token } : bearer(token);

/** The models of an OpenAI-compatible, Ollama or Anthropic server. What it says of each is asked once. */
export function serverModels(server: ModelServer, runtime: Runtime = systemRuntime): ModelSource {
  const endpoint = endpointOf(server);
  const list = async (): Promise<ModelChoice[]> =>
    server.kind === "ollama"
      ? listOllama(endpoint)
      : (await listCompatible(server.kind, endpoint)).map(({ choice }) => choice);

  async function open(id: string | undefined): Promise<Model> {
    const name = id ?? (await list())[0]?.id;
    if (name === undefined) throw new ProblemError("model-missing");
    const model = await (server.kind === "ollama"
      ? ollamaModel(endpoint, name, runtime)
      : compatibleModel(server.kind, endpoint, name, runtime));
    return { ...model, conceal: (words) => withoutKey(words, endpoint.token) };
  }

  const opened = new Map<string | undefined, Promise<Model>>();
  return {
    list,
    get(id = server.model) {
      const known = opened.get(id);
      if (known) return known;
      const model = open(id);
      opened.set(id, model);
      model.catch(() => opened.delete(id));
      return model;
    },
  };
}

async function listCompatible(kind: ModelKind, endpoint: Endpoint) {
  const url = `${endpoint.address}/models${kind === "anthropic" ? "?limit=1000" : ""}`;
  const { data } = await lookUp(endpoint, url, { headers: headersFor(kind, endpoint.token) }, Listing);
  return (data ?? []).map((entry): { choice: ModelChoice; traits: ModelTraits } => ({
    choice: { id: entry.id, ...(entry.display_name && { name: entry.display_name }) },
    traits: {
      contextTokens: entry.context_length ?? entry.context_window ?? entry.max_model_len ?? entry.max_input_tokens,
      images: entry.architecture?.input_modalities.includes("image"),
    },
  }));
}

/** Each is loaded when first needed: together they are a third of what a waking worker would have to run. */
async function providerOf(kind: ModelKind, { address: baseURL, token, fetch: send }: Endpoint, runtime: Runtime) {
  const fetch = gathering(send, kind === "anthropic" ? ANTHROPIC_STREAM : OPENAI_STREAM, runtime);
  if (kind === "anthropic") {
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    return createAnthropic({ baseURL, apiKey: token, headers: ANTHROPIC_HEADERS, fetch });
  }
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  return createOpenAICompatible({ name: "server", baseURL, headers: bearer(token), fetch });
}

async function compatibleModel(kind: ModelKind, endpoint: Endpoint, id: string, runtime: Runtime): Promise<Model> {
  const root = { ...endpoint, address: endpoint.address.replace(/\/v1$/, "") };
  const [provider, listed, ollama] = await Promise.all([
    providerOf(kind, endpoint, runtime),
    listCompatible(kind, endpoint).catch((error: ProblemError) => {
      // A server may answer chats and list nothing. One that is down may yet turn out to be an Ollama.
      if (error.problem.code === "unreachable") throw error;
      return [];
    }),
    root.address !== endpoint.address && isOllama(root),
  ]);
  const language = provider.languageModel(id);
  const traits = listed.find(({ choice }) => choice.id === id)?.traits;
  const model: Model = { ...traits, stream: (options) => language.doStream(options) };
  if (!ollama) return model;
  return ollamaModel(root, id, runtime, model).catch((error: ProblemError) => {
    // Other servers have an `/api/version` too.
    if (error.problem.code === "wrong-server") return model;
    throw error;
  });
}
