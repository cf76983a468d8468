import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { setFlagsFromString } from "node:v8";
import { agentFromEnvironment } from "../hosts/environment.ts";
import { serveThreads, type ThreadServer, type ThreadServerOptions } from "../hosts/node/thread-server.ts";
import { keptToken } from "../hosts/node/token.ts";
import { parseToken } from "../model/address.ts";
import { ProblemError } from "../model/problem.ts";

const DEFAULT_PORT = 8787;

export type HostOptions = Pick<ThreadServerOptions, "port" | "hostname" | "allowedHosts"> & {
  /** The folder for the database and the token. */
  readonly data: string;
  /** Serves without a token. */
  readonly open?: boolean;
};

export type StartedHost = ThreadServer & { readonly token: string | null; readonly agent: string };

/** Serves the agent that the environment names, from a data folder. */
export async function startHost({ data, open, ...listen }: HostOptions): Promise<StartedHost> {
  const { agent, description } = agentFromEnvironment(process.env);
  mkdirSync(data, { recursive: true, mode: 0o700 });
  const database = join(data, "threads.db");
  try {
    const token = open ? null : parseToken(process.env.SIDEWIRE_TOKEN ?? "") || keptToken(join(data, "token"));
    return { ...(await serveThreads({ ...listen, agent, database, token })), token, agent: description };
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    const { code, detail } = error.problem;
    if (code === "bad-token") throw new Error("SIDEWIRE_TOKEN must be printable ASCII, without spaces.");
    throw new Error(`Cannot open ${database}: ${detail}. It has been left as it is.`);
  }
}

/** `sidewire host`. */
export async function runHost(args: string[]): Promise<void> {
  // V8 otherwise sizes its heap for the whole machine. A host holds a third less this way, and is no slower.
  setFlagsFromString("--optimize-for-size");
  const { values } = parseArgs({
    args,
    options: {
      port: { type: "string", default: String(DEFAULT_PORT) },
      data: { type: "string", default: join(homedir(), ".sidewire", "host") },
      listen: { type: "string" },
      "allow-host": { type: "string", multiple: true },
      "no-token": { type: "boolean" },
    },
  });
  const port = /^\d+$/.test(values.port) ? Number(values.port) : Infinity;
  if (port > 65_535) throw new Error("--port must be a number from 0 to 65535.");
  if (values["no-token"] && values.listen) throw new Error("--no-token is only for loopback: leave out --listen.");
  // npm runs a script in the package's folder, and says where the user was.
  const data = resolve(process.env.INIT_CWD ?? "", values.data);
  const host = await startHost({
    port,
    data,
    hostname: values.listen,
    allowedHosts: values["allow-host"],
    open: values["no-token"],
  }).catch((error) => {
    throw error.code === "EADDRINUSE" ? new Error(`Port ${port} is in use. Choose another with --port.`) : error;
  });

  const stop = () => void host.close().then(() => process.exit());
  process.once("SIGINT", stop).once("SIGTERM", stop);
  const token = process.env.SIDEWIRE_TOKEN?.trim() ? "from SIDEWIRE_TOKEN" : host.token;
  console.log(
    `Address  ${host.listUrl}\nToken    ${host.token ? token : "none"}\nAgent    ${host.agent}\nData     ${data}`,
  );
}
