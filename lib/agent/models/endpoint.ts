import type { z } from "zod";
import { ProblemError } from "../../model/problem.ts";
import { problemOfStatus } from "./failure.ts";

const LOOKUP_TIMEOUT_MS = 10_000;

/** Where a model server is. `address` is its API's base URL; for Ollama, the root. */
export type Endpoint = {
  readonly address: string;
  readonly token: string;
  readonly fetch: typeof fetch;
};

export const bearer = (token: string): Record<string, string> => (token ? { authorization: `Bearer ${token}` } : {});

/** A short request. Fails with `unreachable`. */
export async function ask(
  { fetch }: Endpoint,
  url: string,
  init: RequestInit,
): Promise<{ status: number; body: string }> {
  try {
    const response = await fetch(url, { ...init, signal: AbortSignal.timeout(LOOKUP_TIMEOUT_MS) });
    return { status: response.status, body: await response.text() };
  } catch {
    throw new ProblemError("unreachable", new URL(url).origin);
  }
}

/** Asks the server about itself. Fails with a `ProblemError` that names the cause. */
export async function lookUp<Schema extends z.ZodType>(
  endpoint: Endpoint,
  url: string,
  init: RequestInit,
  schema: Schema,
): Promise<z.output<Schema>> {
  const { status, body } = await ask(endpoint, url, init);
  if (status !== 200) throw problemOfStatus(status, body, "wrong-server");
  try {
    return schema.parse(JSON.parse(body));
  } catch {
    throw new ProblemError("wrong-server");
  }
}
