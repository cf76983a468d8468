import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium, expect } from "@playwright/test";
import { QUIET_FLAGS } from "./chromium.ts";
import { plainEnv } from "./node-host.ts";
import { end, printed, ROOT } from "./process.ts";
import { panelOf } from "./sidewire.ts";

async function openedPanel(child, data) {
  await printed(child, /Sidewire is open/);
  const [port] = readFileSync(join(data, "profile/DevToolsActivePort"), "utf8").split("\n");
  const [context] = (await chromium.connectOverCDP(`http://127.0.0.1:${port}`)).contexts();
  const find = () => context.pages().find((page) => page.url().endsWith("/sidepanel.html"));
  await expect.poll(find).toBeDefined();
  return panelOf(find());
}

/** Runs the `sidewire` command. `panel` is the side panel that it opens, or rejects with what it printed. */
export function launch([program, ...command], { data, env = {}, own = ["--headless"], cwd = ROOT }) {
  const args = [...command, "--data", data, ...own, "--", "--remote-debugging-port=0", ...QUIET_FLAGS];
  const child = spawn(program, args, { cwd, env: { ...plainEnv(), ...env } });
  return { panel: openedPanel(child, data), stop: () => end(child, "SIGINT") };
}
