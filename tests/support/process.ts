import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const scratchFolder = (name) => mkdtempSync(join(tmpdir(), `sidewire-${name}-`));

export const hasProgram = (name) => spawnSync("which", [name]).status === 0;

/** Starts `server` on loopback, and returns its port. */
export async function listen(server, port = 0) {
  await once(server.listen(port, "127.0.0.1"), "listening");
  return server.address().port;
}

/** A loopback port that nothing listens on. */
export async function freePort() {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), "close");
  return port;
}

/** The first match of `pattern` in what `child` prints. Rejects with all of that if it exits first. */
export function printed(child, pattern) {
  return new Promise((resolve, reject) => {
    let output = "";
    let match;
    const read = (chunk) => {
      if (match) return;
      output += chunk;
      match = pattern.exec(output);
      if (match) resolve(match);
    };
    child.stdout?.on("data", read);
    child.stderr?.on("data", read);
    child.on("error", reject);
    child.on("exit", (code) => reject(new Error(`${child.spawnfile} exited with ${code}:\n${output}`)));
  });
}

/** Signals `child`, or the whole group of one that was spawned detached, and waits for its exit. */
export async function end(child, signal = "SIGTERM", { group = false } = {}) {
  if (!child || child.exitCode !== null || child.signalCode !== null) return;
  const exited = once(child, "exit");
  process.kill(group ? -child.pid : child.pid, signal);
  await exited;
}
