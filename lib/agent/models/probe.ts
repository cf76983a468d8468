import type { Probe } from "../../model/backend.ts";
import { ProblemError } from "../../model/problem.ts";
import { ask } from "./endpoint.ts";
import { problemOfStatus } from "./failure.ts";
import { endpointOf, headersFor, type ModelKind, type ModelServer, serverModels } from "./server.ts";

const ENDPOINT = /\/(chat\/completions|completions|responses|messages|models|api\/(chat|generate|tags|show|version))$/i;

/** The base URLs that a typed address may stand for, likeliest first. */
export function baseUrls(kind: ModelKind, address: string): [string, ...string[]] {
  const { origin, pathname } = new URL(address);
  const path = pathname.replace(/\/+$/, "").replace(ENDPOINT, "");
  const root = origin + path.replace(/\/v1$/i, "");
  if (kind === "ollama") return [root.replace(/(?<=[^/])\/api$/i, "")];
  return [`${root}/v1`, root];
}

/** Finds the base URL that answers, and checks the model as far as the server can say. Fails with a `ProblemError`. */
export async function probeServer(server: ModelServer): Promise<Probe> {
  const candidates = baseUrls(server.kind, server.address).map((address) => ({ ...server, address }));
  const checks = server.model && server.kind !== "ollama" ? [listed, unlisted] : [listed];
  let failure: ProblemError | undefined;
  for (const check of checks) {
    for (const candidate of candidates) {
      try {
        return await check(candidate);
      } catch (error) {
        if (!(error instanceof ProblemError) || error.problem.code === "unreachable") throw error;
        if (!failure || failure.problem.code === "wrong-server") failure = error;
      }
    }
    if (failure?.problem.code !== "wrong-server") break;
  }
  throw failure;
}

/** Aliases and gateways answer to names that they do not list, so only an Ollama can say that it lacks a model. */
async function listed(server: ModelServer): Promise<Probe> {
  const source = serverModels(server);
  const models = await source.list();
  if (server.model) await source.get();
  else if (models.length === 0) throw new ProblemError("model-missing");
  return { address: server.address, models };
}

/** Some gateways have no list. Their chat endpoint shows itself by finding fault with an empty request. */
async function unlisted(server: ModelServer): Promise<Probe> {
  const endpoint = endpointOf(server);
  const path = server.kind === "anthropic" ? "messages" : "chat/completions";
  const headers = { ...headersFor(server.kind, endpoint.token), "content-type": "application/json" };
  const { status, body } = await ask(endpoint, `${server.address}/${path}`, { method: "POST", headers, body: "{}" });
  if ((status === 400 || status === 422) && /model|messages/.test(body)) return { address: server.address };
  throw status === 401 ? problemOfStatus(status, body, "token-refused") : new ProblemError("wrong-server");
}
