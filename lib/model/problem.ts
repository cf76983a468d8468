import { type Fields, stringOf } from "./fields.ts";

/** Every cause that the product can name. `locales/en/problem.yml` words each, and says what to do. */
const PROBLEM_CODES = [
  // Reaching a server
  "bad-address",
  "bad-token",
  "unreachable",
  "token-refused",
  "wrong-server",
  "permission-missing",
  "insecure-hub",
  "version-mismatch",
  "model-missing",
  "protocol-error",
  "pairing-failed",
  // Why a message waits or is held
  "held-by-user",
  "offline",
  "behind-earlier",
  "refused",
  "outcome-unknown",
  "session-cleared",
  "thread-gone",
  "connection-changed",
  "resume-needed",
  "unsupported",
  "already-sending",
  // A run
  "retrying",
  "model-error",
  "interrupted",
  "context-trimmed",
  "context-exceeded",
  "reply-truncated",
  "tools-unsupported",
  "steer-too-late",
  "agent-dead",
  "agent-outdated",
  "agent-warning",
  // Input
  "attachment-unsupported",
  "empty-message",
  "message-too-large",
  "attachment-too-large",
  "too-many-attachments",
  "folder-missing",
  "file-gone",
  "outbox-full",
  "bad-import",
  "import-read-only",
  "page-restricted",
  "page-permission",
  "screenshot-permission",
  "not-recording",
  "nothing-selected",
  "no-connection",
  "unsent-messages",
  // Storage
  "storage-full",
  "storage-corrupt",
  "storage-newer",
  "unexpected",
] as const;

export type ProblemCode = (typeof PROBLEM_CODES)[number];

export type Problem = {
  readonly code: ProblemCode;
  /** A server's own words, or the value at fault. Shown as text, and never holds a token. */
  readonly detail?: string;
};

/** An expected failure. It crosses to a view as a rejection whose payload is the problem. */
export class ProblemError extends Error {
  override readonly name = "ProblemError";
  readonly problem: Problem;

  constructor(code: ProblemCode, detail?: string) {
    super(detail ? `${code}: ${detail}` : code);
    this.problem = detail ? { code, detail } : { code };
  }
}

export function problemOf(error: unknown): Problem {
  if (error instanceof ProblemError) return error.problem;
  if (error instanceof Error && error.name === "QuotaExceededError") return { code: "storage-full" };
  return { code: "unexpected", detail: error instanceof Error ? error.message : String(error) };
}

const knownCode = (code: unknown) => PROBLEM_CODES.find((known) => known === code);

/** A problem as a host wrote it, which may be of a newer release. */
export function readProblem({ code, detail }: Fields): Problem {
  const words = stringOf(detail);
  return { code: knownCode(code) ?? "unexpected", ...(words && { detail: words }) };
}

/** Another maker's host has codes of its own, or none. */
export function problemOfRun({ code, message }: { readonly code?: string; readonly message: string }): Problem {
  return new ProblemError(knownCode(code) ?? "model-error", message).problem;
}
