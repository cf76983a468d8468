import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import type { Provision, Provisioned } from "../../model/view.ts";
import { startHost } from "../host.ts";
import { type Browser, startBrowser } from "./devtools.ts";
import { findBrowser, NO_BROWSER, profileFlags } from "./find-browser.ts";

const BUILD = fileURLToPath(new URL("../../../.output/chrome-mv3", import.meta.url));
const POLL_MS = 50;
const MAX_POLLS = 600;

type Evaluation = { result: { value?: unknown }; exceptionDetails?: { exception?: { description?: string } } };

/** Saves the connection and opens the side panel, from one of the extension's own pages. */
async function setUp(browser: Browser, extensionId: string, provision: Provision): Promise<void> {
  const url = `chrome-extension://${extensionId}/manifest.json`;
  const { targetId } = await browser.call<{ targetId: string }>("Target.createTarget", { url, background: true });
  const { sessionId } = await browser.call<{ sessionId: string }>("Target.attachToTarget", { targetId, flatten: true });
  const evaluate = async (expression: string) => {
    const params = { expression, awaitPromise: true, returnByValue: true, userGesture: true };
    const { result, exceptionDetails } = await browser.call<Evaluation>("Runtime.evaluate", params, sessionId);
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description);
    return result.value;
  };
  // A new tab is blank until its page has loaded.
  for (let polls = 0; !(await evaluate("Boolean(globalThis.chrome?.runtime?.id)").catch(() => false)); polls++) {
    if (polls === MAX_POLLS) throw new Error("The browser did not load the extension. A policy may forbid it.");
    await setTimeout(POLL_MS);
  }
  const { problem } = (await evaluate(`chrome.runtime.sendMessage(${JSON.stringify(provision)})`)) as Provisioned;
  if (problem) throw new Error(`The extension could not save its connection: ${problem.detail ?? problem.code}`);
  await evaluate(
    `chrome.sidePanel.open({ windowId: ${await evaluate("chrome.windows.getCurrent().then((w) => w.id)")} })`,
  );
  await browser.call("Target.closeTarget", { targetId });
}

/** `sidewire`: a browser with the extension, and a host for it that lasts as long as the browser. */
export async function runLaunch(args: string[]): Promise<void> {
  const { values, positionals: flags } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      data: { type: "string", default: join(homedir(), ".sidewire") },
      headless: { type: "boolean" },
    },
  });
  const stray = flags.find((flag) => !flag.startsWith("-"));
  if (stray) throw new Error(`There is no command "${stray}". See sidewire --help.`);
  const program = findBrowser();
  if (!program) throw new Error(NO_BROWSER);
  if (!existsSync(BUILD)) throw new Error("The extension has not been built. Run: npm run build");

  // npm runs a script in the package's folder, and says where the user was.
  const data = resolve(process.env.INIT_CWD ?? "", values.data);
  const headless = values.headless ? ["--headless"] : [];
  const browser = startBrowser(program, [...profileFlags(join(data, "profile")), ...headless, ...flags, "about:blank"]);
  // A second launch ends here, before it could open the database of the first.
  const { id } = await browser.call<{ id: string }>("Extensions.loadUnpacked", { path: BUILD });
  const host = await startHost({ data: join(data, "agent"), port: 0 });
  const { listUrl: address, token } = host;
  await setUp(browser, id, {
    provision: {
      id: "launcher",
      kind: "statewire",
      name: process.env.SIDEWIRE_MODEL?.trim() || "Demo",
      address,
      token: token ?? "",
    },
  });

  console.log(`Sidewire is open in ${program}\nAgent  ${host.agent}\nData   ${data}\nClose the browser to stop.`);
  const close = () => void browser.call("Browser.close").catch(() => {});
  process.once("SIGINT", close).once("SIGTERM", close);
  await browser.exited;
  await host.close();
}
