import { spawn } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { QUIET_FLAGS } from "../support/chromium.ts";
import { expect, test } from "../support/extension.ts";
import { MODEL } from "../support/model-server.ts";
import { plainEnv } from "../support/node-host.ts";
import { end, printed, ROOT, scratchFolder } from "../support/process.ts";
import { panelOf } from "../support/sidewire.ts";

let data;
let launchers;

test.beforeEach(() => {
  data = scratchFolder("launch");
  launchers = [];
});

test.afterEach(async () => {
  for (const launcher of launchers) await end(launcher);
  rmSync(data, { recursive: true, force: true, maxRetries: 5 });
});

async function start(env = {}, own = ["--headless"]) {
  const args = ["lib/cli/main.ts", "--data", data, ...own, "--", "--remote-debugging-port=0", ...QUIET_FLAGS];
  const child = spawn(process.execPath, ["--import", "tsx", ...args], { cwd: ROOT, env: { ...plainEnv(), ...env } });
  launchers.push(child);
  await printed(child, /Sidewire is open/);
  const [port] = readFileSync(join(data, "profile/DevToolsActivePort"), "utf8").split("\n");
  const [context] = (await chromium.connectOverCDP(`http://127.0.0.1:${port}`)).contexts();
  const find = () => context.pages().find((page) => page.url().endsWith("/sidepanel.html"));
  await expect.poll(find).toBeDefined();
  return { panel: panelOf(find()), stop: () => end(child, "SIGINT") };
}

test("opens the panel on a labelled demo with a tool call and an approval, and keeps its profile", async () => {
  const first = await start();
  await first.panel.send("Hello");
  await expect(first.panel.replies).toContainText(/scripted/i);
  await first.panel.button("Approve").click();
  await expect(first.panel.button("Approve")).toBeHidden();
  await expect(first.panel.button("Stop")).toBeHidden();
  await first.stop();

  const { panel } = await start();
  await expect(panel.questions).toHaveText([/Hello/]);
  await panel.send("Again");
  await expect(panel.questions).toHaveText([/Hello/, /Again/]);
});

test("uses the model that the environment names", async ({ model }) => {
  const { panel } = await start({ OPENAI_BASE_URL: model.url, SIDEWIRE_MODEL: MODEL });
  await panel.send("Hello");
  await expect(panel.replies).toContainText("Reply to Hello");
});

test("says what to do when there is no browser", async () => {
  test.skip(process.platform !== "linux", "Elsewhere a browser is also found without the PATH.");
  await expect(start({ PATH: data, SIDEWIRE_BROWSER: "" })).rejects.toThrow(/Install one .* SIDEWIRE_BROWSER/);
});

test("says what to do when there is no desktop", async () => {
  test.skip(process.platform !== "linux", "Only Linux can be without one.");
  await expect(start({ DISPLAY: "", WAYLAND_DISPLAY: "" }, [])).rejects.toThrow(/needs a desktop/);
});
