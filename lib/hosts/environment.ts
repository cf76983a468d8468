import type { Agent } from "../agent/agent.ts";
import { demoAgent } from "../agent/demo-agent.ts";
import { modelAgent } from "../agent/models/model-agent.ts";
import { baseUrls } from "../agent/models/probe.ts";
import { type ModelServer, serverModels } from "../agent/models/server.ts";
import { parseAddress, parseToken } from "../model/address.ts";
import { ProblemError } from "../model/problem.ts";

type Environment = Readonly<Record<string, string | undefined>>;

const PROVIDERS = [
  { kind: "openai", url: "OPENAI_BASE_URL", key: "OPENAI_API_KEY", home: "https://api.openai.com/v1" },
  { kind: "anthropic", url: "ANTHROPIC_BASE_URL", key: "ANTHROPIC_API_KEY", home: "https://api.anthropic.com/v1" },
] as const;

export type NamedAgent = { readonly agent: Agent; readonly description: string };

/** The agent that the environment names, or else the demo. */
export function agentFromEnvironment(env: Environment): NamedAgent {
  const server = serverFromEnvironment(env);
  if (!server) return { agent: demoAgent(), description: "the scripted demo (SIDEWIRE_MODEL names no model)" };
  return {
    agent: modelAgent({ models: serverModels(server) }),
    description: `${server.model ?? "the first model"} at ${server.address}`,
  };
}

/** Many shells always have a key, so one alone names no model, and an address outranks it. */
export function serverFromEnvironment(env: Environment): ModelServer | undefined {
  const read = (name: string) => env[name]?.trim() || undefined;
  const model = read("SIDEWIRE_MODEL");
  const keyed = PROVIDERS.filter(({ key }) => read(key));
  const provider = PROVIDERS.find(({ url }) => read(url)) ?? (model?.startsWith("claude") ? keyed.at(-1) : keyed[0]);
  if (!provider) {
    if (model) throw new Error("SIDEWIRE_MODEL needs OPENAI_BASE_URL, OPENAI_API_KEY or ANTHROPIC_API_KEY.");
    return undefined;
  }
  const { kind, url, key, home } = provider;
  if (!model && !read(url)) return undefined;
  try {
    const typed = parseAddress(kind, read(url) ?? home).address;
    // As the providers' own clients read these: OpenAI's takes a path as given, and Anthropic's adds the version.
    const [versioned, bare = versioned] = baseUrls(kind, typed);
    const asGiven =
      kind === "openai" && bare !== new URL(typed).origin && !typed.toLowerCase().startsWith(versioned.toLowerCase());
    return { kind, address: asGiven ? bare : versioned, token: parseToken(read(key) ?? ""), model };
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    throw new Error(error.problem.code === "bad-token" ? `${key} is not a valid key.` : `${url} is not an address.`);
  }
}
