import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { MODEL } from "../../support/model-server.ts";
import { plainEnv } from "../../support/node-host.ts";
import { end, freePort, listen, printed, ROOT, scratchFolder } from "../../support/process.ts";

async function isFree(port) {
  const server = createServer();
  return listen(server, port).then(
    () => once(server.close(), "close").then(() => true),
    () => false,
  );
}

/** The engine also takes the ports 1 and 10 above its own. These lie below the range that the system hands out. */
async function enginePort() {
  for (;;) {
    const port = 20_000 + 20 * Math.floor(Math.random() * 500);
    if ((await Promise.all([port, port + 1, port + 10].map(isFree))).every(Boolean)) return port;
  }
}

/** Runs a RivetKit program with a real engine of its own, on loopback. The program says when it is `ready`. */
export async function startRivet(entry, { env, ready }) {
  const [port, data] = [await enginePort(), scratchFolder("rivet")];
  const settings = {
    ...Object.fromEntries(Object.entries(plainEnv()).filter(([name]) => !name.startsWith("RIVET"))),
    RIVET_RUN_ENGINE: "1",
    RIVET_RUN_ENGINE_HOST: "127.0.0.1",
    RIVET_RUN_ENGINE_PORT: String(port),
    RIVET_RUN_SERVICES: "0",
    RIVET__TELEMETRY__ENABLED: "false",
    RIVETKIT_STORAGE_PATH: data,
    ...env,
  };
  let child;
  const start = () => {
    child = spawn(process.execPath, ["--import", "./tests/support/from-source.ts", entry], {
      cwd: ROOT,
      env: settings,
    });
    return printed(child, ready);
  };
  const dispose = async () => {
    await end(child, "SIGKILL");
    // The engine outlives a program that is killed.
    const record = join(data, ".rivetkit/var/engine/runtime.json");
    try {
      if (existsSync(record)) process.kill(JSON.parse(readFileSync(record, "utf8")).pid, "SIGKILL");
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
    rmSync(data, { recursive: true, force: true, maxRetries: 5 });
  };
  await start().catch((error) => dispose().then(() => Promise.reject(error)));
  return {
    engine: `http://127.0.0.1:${port}`,
    restart: () => end(child, "SIGKILL").then(start),
    dispose,
  };
}

/** examples/rivet, on `model`. */
export async function startRivetExample({ model, token = "test-token" }) {
  const port = await freePort();
  const env = {
    PORT: String(port),
    HOST: "127.0.0.1",
    SIDEWIRE_TOKEN: token,
    ...(model && { OPENAI_BASE_URL: model.url, SIDEWIRE_MODEL: MODEL }),
  };
  const rivet = await startRivet("examples/rivet/server.ts", { env, ready: /Threads are at/ });
  return { ...rivet, token, url: `http://127.0.0.1:${port}/threads` };
}
