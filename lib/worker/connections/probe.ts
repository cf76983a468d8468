import { timedChildOf } from "../../io/signals.ts";
import {
  DEFAULT_ADDRESS,
  isInsecureHub,
  isLoopback,
  originsFor,
  parseAddress,
  parseToken,
} from "../../model/address.ts";
import type { Connection, ConnectionInput, ModelChoice } from "../../model/connection.ts";
import { ProblemError, problemOf } from "../../model/problem.ts";
import type { Environment } from "../environment.ts";
import type { Connections } from "./connections.ts";

const PROBE_MS = 10_000;

/** Where these servers listen unless told otherwise. */
const LOCAL_SERVERS: readonly ConnectionInput[] = [
  { kind: "evener", name: "Evener", address: DEFAULT_ADDRESS.evener as string },
  { kind: "ollama", name: "Ollama", address: DEFAULT_ADDRESS.ollama as string },
  { kind: "openai", name: "LM Studio", address: "http://127.0.0.1:1234/v1" },
];

export type Probed = { readonly connection: Connection; readonly models?: readonly ModelChoice[] };

function cleaned(input: ConnectionInput, saved: Connection | undefined): Omit<Connection, "id"> {
  const { kind, allowInsecure } = input;
  const { address, token: carried } = parseAddress(kind, input.address);
  const typed = parseToken(input.token ?? "");
  const pasted = kind === "evener" && typed.includes("://") ? parseAddress(kind, typed).token : typed;
  const { origin, host } = new URL(address);
  // A stored token never follows its connection to another server.
  const kept = input.token === undefined && saved && new URL(saved.address).origin === origin ? saved.token : "";
  return {
    kind,
    name: input.name.trim() || host,
    address,
    token: pasted || carried || kept,
    model: input.model?.trim() || undefined,
    allowInsecure,
    watch: input.watch ?? saved?.watch ?? kind === "evener",
  };
}

/** Fails unless the user has agreed to reach this clean address. */
export async function checkReach(env: Environment, { kind, address, allowInsecure }: ConnectionInput): Promise<void> {
  if (isInsecureHub(kind, address) && !allowInsecure) throw new ProblemError("insecure-hub");
  if (!(await env.platform.hasPermission(originsFor(kind, address)))) {
    throw new ProblemError("permission-missing", new URL(address).origin);
  }
}

/** Cleans what the user typed and tries it, or fails with the cause. */
export async function probe(env: Environment, connections: Connections, input: ConnectionInput): Promise<Probed> {
  const id = input.id ?? env.runtime.uuid();
  const connection = { ...cleaned(input, connections.find(id)?.connection), id };
  const { kind, address, token } = connection;
  await checkReach(env, connection);
  const attempt = timedChildOf(env.signal, env.runtime, PROBE_MS);
  try {
    const found = await connections.drivers[kind].probe(connection, attempt.signal);
    return { connection: { ...connection, address: found.address }, models: found.models };
  } catch (error) {
    if (attempt.signal.aborted) throw new ProblemError("unreachable", new URL(address).host);
    // Some servers repeat the token that they refuse.
    const { code, detail } = problemOf(error);
    throw new ProblemError(code, token ? detail?.replaceAll(token, "…") : detail);
  } finally {
    attempt.abort();
  }
}

/** The usual servers that answer on this computer and are not saved yet. One that wants a token counts. */
export async function discover(env: Environment, connections: Connections): Promise<ConnectionInput[]> {
  const portOf = (address: string) => isLoopback(address) && new URL(address).port;
  const saved = connections.all.map(({ connection }) => portOf(connection.address));
  const found = LOCAL_SERVERS.filter(({ address }) => !saved.includes(portOf(address))).map((input) =>
    probe(env, connections, input).then(
      ({ models }) => [{ ...input, model: models?.[0]?.id }],
      (error) => (["token-refused", "model-missing"].includes(problemOf(error).code) ? [input] : []),
    ),
  );
  return (await Promise.all(found)).flat();
}
