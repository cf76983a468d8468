import { agentFromEnvironment, durableThreads, type Namespace } from "sidewire/cloudflare";

type Env = {
  THREADS: Namespace;
  SIDEWIRE_TOKEN?: string;
  SIDEWIRE_MODEL?: string;
  OPENAI_BASE_URL?: string;
  OPENAI_API_KEY?: string;
  ANTHROPIC_API_KEY?: string;
};

const threads = durableThreads(({ THREADS, ...variables }: Env) => ({
  objects: THREADS,
  token: variables.SIDEWIRE_TOKEN,
  agent: agentFromEnvironment(variables).agent,
}));

export const { ThreadObject } = threads;

export default { fetch: threads.fetch };
