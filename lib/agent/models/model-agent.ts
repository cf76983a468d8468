import { type Runtime, systemRuntime } from "../../io/runtime.ts";
import { type Problem, ProblemError } from "../../model/problem.ts";
import type { InputRequest } from "../../model/run.ts";
import type { Capability, ThreadSettings } from "../../model/thread.ts";
import type { Agent, Turn } from "../agent.ts";
import { buildPrompt, estimateTokens, type Prompt } from "./prompt.ts";
import { type Answer, readStream } from "./read-stream.ts";
import { withRetries } from "./retry.ts";
import type { Model, ModelSource } from "./source.ts";
import { type Tool, Toolbox } from "./tools.ts";

/** Assumed of a model whose server does not say. If that is too much, its refusal teaches better. */
const ASSUMED_CONTEXT_TOKENS = 128_000;
const MAX_REPLY_TOKENS = 8192;
const NO_TOOLS = /(not|n't) support(ed)?.{0,20}\b(tool|function)|\btool.{0,30}not supported/i;
const NO_IMAGES = /image|vision|multi-?modal/i;

export type ModelAgentOptions = {
  readonly models: ModelSource;
  /** The system prompt of a thread that has none of its own. */
  readonly system?: string;
  readonly tools?: Readonly<Record<string, Tool>>;
  /** Requests to the model in one go, after which the run stops and offers Continue. 25 by default. */
  readonly maxSteps?: number;
  readonly runtime?: Runtime;
};

/**
 * An agent that answers with a language model. It calls the AI SDK's providers directly: the loop around them has
 * to be durable, and `streamText` would download the URLs in a prompt.
 */
export function modelAgent(options: ModelAgentOptions): Agent {
  return new ModelAgent(options);
}

/** What a model's refusals have shown. */
type Limits = { budgetTokens: number; tools: boolean };

class ModelAgent implements Agent {
  readonly #options: ModelAgentOptions;
  readonly #runtime: Runtime;
  readonly #toolbox: Toolbox;
  readonly #limits = new WeakMap<Model, Limits>();

  constructor(options: ModelAgentOptions) {
    this.#options = options;
    this.#runtime = options.runtime ?? systemRuntime;
    this.#toolbox = new Toolbox(options.tools ?? {}, this.#runtime);
  }

  models() {
    return this.#options.models.list();
  }

  async capabilities(settings: ThreadSettings): Promise<Capability[]> {
    const model = await this.#options.models.get(settings.model).catch(() => undefined);
    return ["model", "system", "text-files", ...(model?.images === false ? [] : (["images"] as const))];
  }

  async reply(turn: Turn): Promise<InputRequest[] | undefined> {
    const { models, maxSteps = 25 } = this.#options;
    await this.#toolbox.settle(turn);
    const model = await models.get(turn.settings.model);
    for (let step = 0; step < maxSteps; step++) {
      if (turn.reply().parts.length > 0 && turn.steered()) return undefined;
      const { calls, truncated } = await this.#ask(model, turn);
      if (truncated) await note(turn, [{ code: "reply-truncated" }]);
      if (truncated || calls.length === 0) {
        if (turn.reply().parts.length === 0) throw new ProblemError("model-error", "The model's reply was empty.");
        return undefined;
      }
      const requests = await this.#toolbox.start(calls, turn);
      if (requests.length > 0) return requests;
    }
    throw new ProblemError("interrupted", `The agent stopped after ${maxSteps} rounds of tool calls.`);
  }

  /** One response of the model. A request that was refused for its size, tools or images is made again with less. */
  async #ask(model: Model, turn: Turn): Promise<Answer> {
    const limits = this.#limitsOf(model);
    const system = turn.settings.system ?? this.#options.system;
    const { specs } = this.#toolbox;
    let { budgetTokens } = limits;
    let { images = true } = model;
    for (;;) {
      const tools = limits.tools && specs.length > 0 ? specs : undefined;
      const fixedTokens = estimateTokens((system ?? "") + (tools ? JSON.stringify(tools) : ""));
      const prompt = await buildPrompt(turn.reply(), turn.history(), images, budgetTokens - fixedTokens);
      const tokens = prompt.tokens + fixedTokens;
      if (system) prompt.messages.unshift({ role: "system", content: system });
      const call = { prompt: prompt.messages, tools, abortSignal: turn.signal };
      let response: Awaited<ReturnType<Model["stream"]>>;
      try {
        // Past this the estimate cannot be wrong enough, and some servers would cut the prompt without a word.
        if (tokens > 1.5 * (model.contextTokens ?? Infinity)) throw new ProblemError("context-exceeded");
        response = await withRetries(this.#runtime, turn, () => model.stream(call, tokens));
      } catch (error) {
        const problem = error instanceof ProblemError ? error.problem : undefined;
        if (problem?.code === "context-exceeded" && prompt.shrinkable) budgetTokens = Math.floor(tokens * 0.6);
        else if (tools && NO_TOOLS.test(problem?.detail ?? "")) limits.tools = false;
        // One picture that a model cannot take would otherwise fail every later message of its thread.
        else if (hasImages(prompt) && NO_IMAGES.test(problem?.detail ?? "")) images = false;
        else throw error;
        continue;
      }
      if (model.contextTokens === undefined && budgetTokens < limits.budgetTokens) {
        limits.budgetTokens = Math.max(budgetTokens, tokens);
      }
      await note(
        turn,
        specs.length > 0 && !tools ? [...prompt.notices, { code: "tools-unsupported" }] : prompt.notices,
      );
      return readStream(response.stream, turn, model.conceal);
    }
  }

  #limitsOf(model: Model): Limits {
    const { contextTokens = ASSUMED_CONTEXT_TOKENS, tools = true } = model;
    const budgetTokens = contextTokens - Math.min(contextTokens / 4, MAX_REPLY_TOKENS);
    const limits = this.#limits.get(model) ?? { budgetTokens, tools };
    this.#limits.set(model, limits);
    return limits;
  }
}

const hasImages = ({ messages }: Prompt) =>
  messages.some(({ role, content }) => role === "user" && content.some(({ type }) => type === "file"));

/** Adds the notices that the reply does not have yet. */
async function note(turn: Turn, notices: readonly Problem[]): Promise<void> {
  const known = turn.reply().metadata?.notices ?? [];
  const added = notices.filter(({ code }) => !known.some((notice) => notice.code === code));
  if (added.length === 0) return;
  await turn.revise((reply) => ({ ...reply, metadata: { ...reply.metadata, notices: [...known, ...added] } }));
}
