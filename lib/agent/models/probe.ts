import type { Probe } from "../../model/backend.ts";
import { ProblemError } from "../../model/problem.ts";
import { type ModelKind, type ModelServer, serverModels } from "./server.ts";

const ENDPOINT = /\/(chat\/completions|completions|responses|messages|models|api\/(chat|generate|tags|show|version))$/i;

/** The base URLs that a typed address may stand for, likeliest first. */
export function baseUrls(kind: ModelKind, address: string): [string, ...string[]] {
  const { origin, pathname } = new URL(address);
  const path = pathname.replace(/\/+$/, "").replace(ENDPOINT, "");
  const root = origin + path.replace(/\/v1$/i, "");
  if (kind === "ollama") return [root.replace(/(?<=[^/])\/api$/i, "")];
  return [`${root}/v1`, root];
}

/** Finds the base URL that answers, and checks that it has the model. Fails with a `ProblemError`. */
export async function probeServer(server: ModelServer): Promise<Probe> {
  let failure: ProblemError | undefined;
  for (const address of baseUrls(server.kind, server.address)) {
    let models: Probe["models"];
    try {
      models = await serverModels({ ...server, address }).list();
    } catch (error) {
      if (!(error instanceof ProblemError) || error.problem.code === "unreachable") throw error;
      if (!failure || failure.problem.code === "wrong-server") failure = error;
      continue;
    }
    // Aliases and gateways answer to names that are not listed, but an Ollama lists all that it has.
    if (server.kind === "ollama" && server.model) await serverModels({ ...server, address }).get();
    if (models.length === 0 && !server.model) throw new ProblemError("model-missing");
    return { address, models };
  }
  throw failure;
}
