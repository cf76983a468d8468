import { rmSync } from "node:fs";
import { expect, test } from "../support/extension.ts";
import { launch } from "../support/launcher.ts";
import { MODEL } from "../support/model-server.ts";
import { scratchFolder } from "../support/process.ts";

let data;
let launchers;

test.beforeEach(() => {
  data = scratchFolder("launch");
  launchers = [];
});

test.afterEach(async () => {
  for (const launcher of launchers) await launcher.stop();
  rmSync(data, { recursive: true, force: true, maxRetries: 5 });
});

function start(env, own) {
  const launcher = launch([process.execPath, "lib/cli/main.ts"], { data, env, own });
  launchers.push(launcher);
  return launcher;
}

test("opens the panel on a labelled demo with a tool call and an approval, and keeps its profile", async () => {
  const launcher = start();
  const first = await launcher.panel;
  await first.send("Hello");
  await expect(first.replies).toContainText(/scripted/i);
  await first.button("Approve").click();
  await expect(first.button("Approve")).toBeHidden();
  await expect(first.button("Stop")).toBeHidden();
  await launcher.stop();

  const panel = await start().panel;
  await expect(panel.questions).toHaveText([/Hello/]);
  await panel.send("Again");
  await expect(panel.questions).toHaveText([/Hello/, /Again/]);
});

test("uses the model that the environment names", async ({ model }) => {
  const panel = await start({ OPENAI_BASE_URL: model.url, SIDEWIRE_MODEL: MODEL }).panel;
  await panel.send("Hello");
  await expect(panel.replies).toContainText("Reply to Hello");
});

test("says what to do when there is no browser", async () => {
  test.skip(process.platform !== "linux", "Elsewhere a browser is also found without the PATH.");
  await expect(start({ PATH: data, SIDEWIRE_BROWSER: "" }).panel).rejects.toThrow(/Install one .* SIDEWIRE_BROWSER/);
});

test("says what to do when there is no desktop", async () => {
  test.skip(process.platform !== "linux", "Only Linux can be without one.");
  await expect(start({ DISPLAY: "", WAYLAND_DISPLAY: "" }, []).panel).rejects.toThrow(/needs a desktop/);
});
