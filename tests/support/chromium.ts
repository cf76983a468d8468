import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { findBrowser, NO_BROWSER, profileFlags } from "../../lib/cli/launch/find-browser.ts";
import { EXTENSION_ID } from "../../lib/model/extension.ts";
import { end, printed, ROOT, scratchFolder } from "./process.ts";

// Without this Playwright does not see the side panel or the popup.
process.env.PW_CHROMIUM_ATTACH_TO_OTHER = "1";

export const BUILD = join(ROOT, ".output/chrome-mv3");
export const ORIGIN = `chrome-extension://${EXTENSION_ID}`;

export const QUIET_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--disable-gpu",
  "--no-proxy-server",
];

/**
 * The system's Chromium with the built extension. It is a process of our own that Playwright attaches to, so a
 * test can kill it, or let go of it: an attached debugger keeps the worker awake.
 */
export class Chromium {
  #child;
  #endpoint;
  #browser;

  /** `display` makes it headed, on that X display. */
  constructor({ build = BUILD, profile = scratchFolder("profile"), display, flags = [] } = {}) {
    Object.assign(this, { build, profile, display, flags });
  }

  get pid() {
    return this.#child.pid;
  }

  async start() {
    const program = findBrowser();
    if (!program) throw new Error(NO_BROWSER);
    const flags = [
      ...profileFlags(this.profile),
      ...QUIET_FLAGS,
      ...(this.display ? [] : ["--headless"]),
      "--remote-debugging-port=0",
      // Unused, but the browser exits when it closes, however the test runner has ended.
      "--remote-debugging-pipe",
      "--window-size=1200,900",
      "--hide-crash-restore-bubble",
      `--load-extension=${this.build}`,
      ...this.flags,
      "about:blank",
    ];
    const env = { ...process.env, ...(this.display && { DISPLAY: this.display }) };
    this.#child = spawn(program, flags, { detached: true, env, stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"] });
    [this.#endpoint] = await printed(this.#child, /ws:\/\/\S+(?=\s)/);
    await this.attach();
    return this;
  }

  async attach() {
    this.#browser = await chromium.connectOverCDP(this.#endpoint);
    [this.context] = this.#browser.contexts();
    this.context.setDefaultTimeout(30_000);
    this.cdp = await this.#browser.newBrowserCDPSession();
  }

  /** Disconnects the debugger and leaves the browser running. Pages from before are then unusable. */
  detach() {
    return this.#browser.close();
  }

  /** Whether the extension's worker is running, found without attaching to it. */
  async workerRuns() {
    const targets = await (await fetch(`http://${new URL(this.#endpoint).host}/json/list`)).json();
    return targets.some(({ type, url }) => type === "service_worker" && url.startsWith(ORIGIN));
  }

  async quit() {
    const exited = once(this.#child, "exit");
    // The connection ends before the answer comes.
    this.cdp.send("Browser.close").catch(() => {});
    await exited;
  }

  kill() {
    return end(this.#child, "SIGKILL", { group: true });
  }

  async restart() {
    await this.quit();
    await this.start();
  }

  async dispose() {
    await this.kill();
    rmSync(this.profile, { recursive: true, force: true, maxRetries: 5 });
  }
}
