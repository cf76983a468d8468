import type { Problem } from "../../model/problem.ts";
import type { Dialect } from "../dialect.ts";
import { AppwireError, hubProblem, UnansweredError } from "../error.ts";

/** What a failed mutation's error says of it. */
export type Verdict =
  /** The hub took nothing, and asks for the same again. */
  | { readonly type: "paced" }
  /** No answer came. */
  | { readonly type: "lost" }
  /** The hub answered, and does not know either. */
  | { readonly type: "unknown"; readonly problem: Problem }
  /** This attempt did not run. `isFinal` rules out earlier ones too; a `conflict` may suit another method. */
  | { readonly type: "conflict" | "refused"; readonly problem: Problem; readonly isFinal: boolean };

export function verdictOf(error: unknown, dialect: Dialect): Verdict {
  if (error instanceof UnansweredError) return { type: "lost" };
  const problem = hubProblem(error);
  if (!(error instanceof AppwireError)) return { type: "refused", problem, isFinal: false };
  const { mutationOutcome, retryDisposition, cause } = error.data;
  if (mutationOutcome === "notAccepted" && retryDisposition === "automatic") return { type: "paced" };
  const isRefusal = mutationOutcome
    ? mutationOutcome !== "unknown"
    : error.code !== -32603 && error.info !== "sessionUnavailable";
  if (!isRefusal) return { type: "unknown", problem };
  const isFinal = mutationOutcome === "targetDeleted" || dialect.isRefusalFinal(cause);
  return { type: error.info === "conflict" ? "conflict" : "refused", problem, isFinal };
}
