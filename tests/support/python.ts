import { execFile, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { plainEnv } from "./node-host.ts";
import { end, freePort, printed, ROOT } from "./process.ts";

export const PEERS = join(ROOT, "tests/interop/peers");
export const CACHE = join(ROOT, ".cache");
export const DATES = ["2026-09-30", "2026-09-13"];

export const run = (program, args, options = {}) =>
  promisify(execFile)(program, args, { maxBuffer: 2 ** 26, ...options });

/** The interpreter of an environment that has upstream's packages of that date. The first call installs it. */
export async function python(date = DATES[0]) {
  const requirements = join(PEERS, `requirements-${date}.txt`);
  const pins = createHash("sha256").update(readFileSync(requirements)).digest("hex").slice(0, 8);
  const folder = join(CACHE, `python-${date}-${pins}`);
  if (!existsSync(folder)) {
    // Built aside, so that neither an interrupted install nor a parallel one leaves half an environment.
    const aside = `${folder}.${crypto.randomUUID()}`;
    mkdirSync(CACHE, { recursive: true });
    try {
      await run("python3", ["-m", "venv", aside]);
      await run(join(aside, "bin/python"), ["-m", "pip", "install", "--quiet", "-r", requirements]);
      if (!existsSync(folder)) renameSync(aside, folder);
    } finally {
      rmSync(aside, { recursive: true, force: true });
    }
  }
  return join(folder, "bin/python");
}

/** Upstream's host with a scripted agent, or with `model` behind it. It keeps everything in memory. */
export async function startPythonHost({ date = DATES[0], token = "test-token", model } = {}) {
  const [interpreter, port] = await Promise.all([python(date), freePort()]);
  let child;
  const host = {
    port,
    token,
    root: `http://127.0.0.1:${port}`,
    url: `http://127.0.0.1:${port}/threads`,
    pid: () => child.pid,
    async start() {
      const env = { ...plainEnv(), SIDEWIRE_TOKEN: token, ...(model && { OPENAI_BASE_URL: model.url }) };
      child = spawn(interpreter, [join(PEERS, "python-host.py"), "--port", port], { env });
      await printed(child, /http:\/\/127\.0\.0\.1:\d+/);
    },
    stop: (signal = "SIGTERM") => end(child, signal),
    dispose: () => host.stop("SIGKILL"),
  };
  await host.start();
  return host;
}
