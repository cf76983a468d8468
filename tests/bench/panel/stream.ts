import { now, pace, sleep } from "../clock.ts";
import { quantile } from "../report.ts";
import { marker, tokensOf } from "../text.ts";
import { watchFor } from "./browser.ts";

const KEY_INTERVAL_MS = 125;
const TYPED = "and then what happens if it fails ";

/** Sends a message, and returns its reply with the time at which the server had the request. */
export async function ask({ next }, { composer }) {
  await composer.fill("Go on.");
  await sleep(100);
  const arrival = next().then((reply) => ({ arrivedAt: now(), ...reply }));
  await composer.page().keyboard.press("Enter");
  return arrival;
}

async function type(page, signal) {
  for (let index = 0; !signal.aborted; index++) {
    await Promise.all([page.keyboard.press(TYPED[index % TYPED.length]), sleep(KEY_INTERVAL_MS)]);
  }
}

/** Streams `text` to the end of `reply` while a user types, and measures that until its last word is painted. */
export async function stream(browser, page, reply, text, perSecond) {
  const session = await browser.context.newCDPSession(page);
  await session.send("Performance.enable");
  const usage = async () => ({
    at: now(),
    cpu: await browser.cpuSeconds(),
    main: (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ThreadTime").value,
  });
  const last = marker();
  const painted = await watchFor(page, last);
  await page.evaluate(() => probe.reset());

  const before = await usage();
  const done = new AbortController();
  const typing = type(page, done.signal);
  const sentAt = await pace([...tokensOf(text), last], perSecond, reply.write);
  reply.end();
  const paintedAt = await painted();
  done.abort();
  const after = await usage();
  await typing;
  if (await page.getByRole("button", { name: "Jump to latest" }).isVisible())
    throw new Error("The log did not follow the reply, and so had less to paint.");

  const { updates, keys, longestTask } = await page.evaluate(() => ({ ...probe, opened: undefined }));
  await session.send("HeapProfiler.collectGarbage");
  const { usedSize } = await session.send("Runtime.getHeapUsage");
  return {
    cpu: after.cpu - before.cpu,
    main: after.main - before.main,
    rate: (updates * 1000) / (paintedAt - before.at),
    behind: paintedAt - sentAt,
    key: quantile(keys, 0.95),
    longestTask,
    heap: usedSize / 1e6,
  };
}
