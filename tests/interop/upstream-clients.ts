import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { plainEnv } from "../support/node-host.ts";
import { end, hasProgram } from "../support/process.ts";
import { CACHE, PEERS, python, run } from "../support/python.ts";

/** Each installs one of upstream's clients, and gives the program and arguments that run it at a date. */
export const CLIENTS = {
  python: async (date) => ({ program: await python(date), before: [join(PEERS, "python-client.py")], after: [] }),
  async rust(date) {
    if (!hasProgram("cargo")) throw new Error("Upstream's Rust client needs cargo. Install it from https://rustup.rs.");
    const target = join(CACHE, "rust");
    await run("cargo", ["build", "--locked", "--quiet", "--target-dir", target], { cwd: join(PEERS, "rust-client") });
    return { program: join(target, "debug/rust-client"), before: [], after: [date] };
  },
};

/** Attaches an installed client for the length of the test. */
export function attach({ program, before, after }, { transport, url, protocol, token = "none" }) {
  const env = { ...plainEnv(), SIDEWIRE_TOKEN: token };
  const child = spawn(program, [...before, transport, url, protocol, ...after], {
    env,
    stdio: ["pipe", "pipe", "inherit"],
  });
  onTestFinished(() => end(child, "SIGKILL"));
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]();
  const ask = async (request) => {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    const { value, done } = await replies.next();
    if (done) throw new Error(`${program} has exited`);
    return JSON.parse(value);
  };
  return {
    send: (method, param, lane = protocol) => ask({ protocol: lane, method, params: [param] }),
    read: () => ask({}),
  };
}
