/** What the extension costs while nothing happens, beside a page that does nothing. */
import { now, sleep } from "../clock.ts";
import { atMost, measure, printTable } from "../report.ts";
import { scoped } from "../scope.ts";
import { transcript } from "../text.ts";
import { floor, nodeHost } from "./subjects.ts";

const IDLE_MS = 10_000;
const GIVE_UP_MS = 90_000;
/** Chromium stops a worker that has had no event for this long. */
const WORKER_IDLE_SECONDS = 30;

async function untilAsleep(browser) {
  await browser.closeViews();
  await browser.detach();
  const start = now();
  while ((await browser.workerRuns()) && now() - start < GIVE_UP_MS) await sleep(250);
  return (now() - start) / 1000;
}

const column = (start) => () =>
  scoped(async (defer) => {
    const thread = transcript(2000);
    const { browser } = await start(thread, defer);
    const { page } = await browser.openCold("sidepanel.html", thread.last);
    await browser.quiet();
    const session = await browser.context.newCDPSession(page);
    await session.send("Performance.enable");
    await sleep(IDLE_MS);
    const { metrics } = await session.send("Performance.getMetrics");
    const script = metrics.find(({ name }) => name === "ScriptDuration").value * 1000;
    const before = await browser.cpuSeconds();
    await sleep(IDLE_MS);
    const cpu = (((await browser.cpuSeconds()) - before) * 100_000) / IDLE_MS;
    return { script, cpu, asleep: start === floor ? undefined : await untilAsleep(browser) };
  });

export async function run(filter) {
  const results = await measure({ Floor: column(floor), Sidewire: column(nodeHost) }, filter);
  const rows = [
    ["script", "Panel script in 10 s, ms", atMost(1)],
    ["cpu", "CPU of the whole browser with the panel open, %", atMost(results.Floor?.cpu + 1, "floor")],
    ["asleep", "Last view closed to worker stopped, s", atMost(WORKER_IDLE_SECONDS + 5)],
  ];
  printTable("Idle", results, rows, /Sidewire/);
}
