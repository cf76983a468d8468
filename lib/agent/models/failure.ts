/** Reads what a model server says went wrong. */
import { APICallError } from "@ai-sdk/provider";
import { type ProblemCode, ProblemError } from "../../model/problem.ts";

const MAX_DETAIL_CHARS = 1000;
const OVERFLOW =
  /context[ _-](length|window|size)|(prompt|input) is too long|too many (input )?tokens|maximum.{0,40}tokens/i;

/** Servers nest their words as `{error: {message}}`, `{error}`, `{message}` or `{detail}`. */
export function wordsOf(error: unknown): string | undefined {
  if (typeof error === "string") return error.trim().slice(0, MAX_DETAIL_CHARS) || undefined;
  if (typeof error !== "object" || error === null) return undefined;
  const { error: inner, message, detail } = error as Record<string, unknown>;
  return wordsOf(inner) ?? wordsOf(message) ?? wordsOf(detail);
}

function wordsOfBody(body: string): string | undefined {
  try {
    return wordsOf(JSON.parse(body));
  } catch {
    return body.trimStart().startsWith("<") ? undefined : wordsOf(body);
  }
}

/** `otherwise` names a refusal that has none of the causes that any request can have. */
export function problemOfStatus(status: number, body: string, otherwise: ProblemCode): ProblemError {
  const detail = wordsOfBody(body) ?? `HTTP ${status}`;
  if (status === 401 || status === 403) return new ProblemError("token-refused", detail);
  if (status === 404 && /\bmodel\b/i.test(detail)) return new ProblemError("model-missing", detail);
  if (status === 413 || (status !== 429 && OVERFLOW.test(detail))) return new ProblemError("context-exceeded", detail);
  return new ProblemError(isBusy(status) ? "model-error" : otherwise, detail);
}

export const isBusy = (status: number): boolean => status === 408 || status === 429 || status >= 500;

/** Why a request got no stream. */
export function problemOfRequest(error: unknown): ProblemError {
  if (error instanceof ProblemError) return error;
  if (!APICallError.isInstance(error)) return new ProblemError("model-error", wordsOf(error));
  if (error.statusCode === undefined) return new ProblemError("unreachable", new URL(error.url).origin);
  return problemOfStatus(error.statusCode, error.responseBody || error.message, "model-error");
}
