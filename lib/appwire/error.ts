import { type Problem, ProblemError, problemOf } from "../model/problem.ts";

export type ErrorData = {
  readonly evenerErrorInfo?: string;
  readonly mutationOutcome?: "notAccepted" | "unknown" | "targetDeleted";
  readonly retryDisposition?: "automatic" | "blocked" | "none";
  readonly cause?: string;
  readonly retainedStartBytes?: number;
};

/** The hub's error response. Branch on `info`: codes are shared. */
export class AppwireError extends Error {
  override readonly name = "AppwireError";
  readonly code: number;
  readonly data: ErrorData;

  constructor({ code, message, data }: { code: number; message: string; data?: ErrorData }) {
    super(message.replace(/^appwire \S+: /, ""));
    this.code = code;
    this.data = data ?? {};
  }

  get info(): string | undefined {
    return this.data.evenerErrorInfo;
  }
}

/** No response came, so the request may or may not have run. */
export class UnansweredError extends Error {
  override readonly name = "UnansweredError";
}

export function hubProblem(error: unknown): Problem {
  if (error instanceof UnansweredError) return { code: "unreachable", detail: error.message };
  if (!(error instanceof AppwireError)) return problemOf(error);
  if (error.data.mutationOutcome === "targetDeleted") return { code: "thread-gone" };
  return { code: error.info === "methodNotFound" ? "unsupported" : "refused", detail: error.message };
}

export function toProblemError(error: unknown): ProblemError {
  const { code, detail } = hubProblem(error);
  return new ProblemError(code, detail);
}
