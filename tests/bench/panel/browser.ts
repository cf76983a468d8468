import { join } from "node:path";
import { ORIGIN } from "../../support/chromium.ts";
import { ROOT } from "../../support/process.ts";
import { panelOf, Sidewire } from "../../support/sidewire.ts";
import { sleep } from "../clock.ts";

const QUIET_MS = 250;
const QUIET_SHARE = 0.1;

/** A browser with the probe in each of its pages. */
export class ProbedBrowser extends Sidewire {
  /** The CPU time of each process when last seen, so that one that ends still counts. */
  #cpu = new Map();

  async start() {
    await super.start();
    await this.context.addInitScript({ path: join(ROOT, "tests/bench/panel/probe.js") });
    return this;
  }

  /** Of all its processes so far. */
  async cpuSeconds() {
    const { processInfo } = await this.cdp.send("SystemInfo.getProcessInfo");
    for (const { id, cpuTime } of processInfo) this.#cpu.set(id, cpuTime);
    return [...this.#cpu.values()].reduce((sum, seconds) => sum + seconds);
  }

  /** Resolves once it has all but stopped working. */
  async quiet() {
    for (let before = -Infinity; ; await sleep(QUIET_MS)) {
      const after = await this.cpuSeconds();
      if (after - before < (QUIET_SHARE * QUIET_MS) / 1000) return;
      before = after;
    }
  }

  /** As `openAlone`, with the worker stopped, and so with no process of the extension's left. */
  async openCold(name, text) {
    await this.#closePages();
    await this.killWorker();
    return this.openAlone(name, text);
  }

  async #closePages() {
    for (const page of this.context.pages().slice(1)) await page.close();
  }

  /** Opens `name` with no other view open. `openMs` runs until `text` is painted. */
  async openAlone(name, text) {
    await this.#closePages();
    const page = await this.context.newPage();
    await page.setViewportSize({ width: 400, height: 800 });
    const scripts = new Set();
    page.on("request", (request) => request.url().endsWith(".js") && scripts.add(new URL(request.url()).pathname));
    await this.quiet();
    await page.goto(`${ORIGIN}/${name}#${text}`, { waitUntil: "commit" });
    const openMs = await page.evaluate(async () => (await probe.opened) - performance.timeOrigin);
    return { ...panelOf(page), openMs, scripts };
  }
}

/** Starts to watch for `text`. The function that it returns resolves with the time at which it was painted. */
export async function watchFor(page, text) {
  const watch = await page.evaluateHandle((text) => ({ painted: probe.painted(text) }), text);
  return () => watch.evaluate(({ painted }) => painted);
}

export const pressedAt = (page) => page.evaluate(() => probe.pressedAt);

/** From the last key or click of `act` until `text` is painted, in ms. */
export async function untilPainted(page, text, act) {
  const painted = await watchFor(page, text);
  await act();
  return (await painted()) - (await pressedAt(page));
}
