import { spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { MODEL } from "./model-server.ts";
import { end, freePort, printed, ROOT, scratchFolder } from "./process.ts";

/** The environment without what the person running the tests has named: a model, a token, and the folder they ran npm in. */
export const plainEnv = () =>
  Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(OPENAI|ANTHROPIC)_|^SIDEWIRE_(MODEL|TOKEN)$|^INIT_CWD$/.test(name),
    ),
  );

const FROM_SOURCE = ["lib/cli/main.ts"];

/** `sidewire host` as a process that can be stopped and started on the same port and data. No model: the demo. */
export async function startNodeHost(options = {}) {
  const { model, token = "test-token", args = [], data = scratchFolder("host"), program = FROM_SOURCE } = options;
  const port = await freePort();
  let child;
  const host = {
    port,
    data,
    token,
    root: `http://127.0.0.1:${port}`,
    url: `http://127.0.0.1:${port}/threads`,
    pid: () => child.pid,
    async start() {
      const env = {
        ...plainEnv(),
        SIDEWIRE_TOKEN: host.token,
        ...(model && { OPENAI_BASE_URL: model.url, SIDEWIRE_MODEL: MODEL }),
      };
      const command = [...program, "host", "--port", port, "--data", data, ...args];
      child = spawn(process.execPath, command, { cwd: ROOT, env });
      await printed(child, /http:\/\/127\.0\.0\.1:\d+/);
    },
    stop: (signal = "SIGTERM") => end(child, signal),
    async dispose() {
      await host.stop("SIGKILL");
      rmSync(data, { recursive: true, force: true });
    },
  };
  await host.start();
  return host;
}
