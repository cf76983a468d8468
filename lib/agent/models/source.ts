import type { LanguageModelV4, LanguageModelV4CallOptions } from "@ai-sdk/provider";
import type { ModelChoice } from "../../model/connection.ts";

/** What a model is known to take. Where its server does not say, it is assumed to: a refusal is then shown. */
export type ModelTraits = {
  readonly contextTokens?: number;
  readonly images?: boolean;
  readonly tools?: boolean;
};

export type Model = ModelTraits & {
  /** `promptTokens` is an estimate, for a server whose context is sized for each request. */
  stream(options: LanguageModelV4CallOptions, promptTokens: number): ReturnType<LanguageModelV4["doStream"]>;
  /** Takes its server's key out of an error that the stream reports. */
  conceal?(words: string): string;
};

/** The models of one server. Both methods fail with a `ProblemError` that names the cause. */
export type ModelSource = {
  list(): Promise<readonly ModelChoice[]>;
  /** Without an id, the default one. */
  get(id?: string): Promise<Model>;
};

/** A source of one model from any AI SDK provider. */
export function singleModel(model: LanguageModelV4, traits: ModelTraits = {}): ModelSource {
  return {
    list: async () => [{ id: model.modelId }],
    get: async () => ({ ...traits, stream: (options) => model.doStream(options) }),
  };
}
