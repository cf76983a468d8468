/** Everyday actions through the fake hub, with little and with ten times as much. */
import { expect } from "@playwright/test";
import { textOf } from "../../../lib/model/message.ts";
import { startSite } from "../../support/site.ts";
import { now, sleep } from "../clock.ts";
import { atMost, measure, median, printTable } from "../report.ts";
import { scoped } from "../scope.ts";
import { marker, transcript, words } from "../text.ts";
import { untilPainted } from "./browser.ts";
import { hub as startHub } from "./subjects.ts";

const SAMPLES = 5;
const TIMED_ENTRIES = 50;
const FLAT_RATIO = 1.5;

async function openList(panel, title) {
  await sleep(200);
  return untilPainted(panel.page, title, () => panel.button("Threads").click());
}

async function switchTo(panel, { title, last }) {
  await panel.button("Threads").click();
  const row = panel.page.locator(".thread-choice", { hasText: title });
  await row.waitFor();
  return untilPainted(panel.page, last, () => row.click());
}

/** From the top of what is drawn until older messages are painted. */
async function scrollBack(page) {
  await sleep(200);
  return page.getByRole("log").evaluate(async (log) => {
    const [first, start] = [log.querySelector("[data-message-id]"), performance.now()];
    log.scrollTop = 0;
    while (log.querySelector("[data-message-id]") === first) await new Promise(requestAnimationFrame);
    return scheduler.postTask(() => performance.now() - start);
  });
}

async function capture(browser, paragraphs, defer) {
  const title = marker();
  const body = Array.from({ length: paragraphs }, () => `<p>${words(60)} <a href="/">${words(3)}</a></p>`).join("");
  const site = await startSite({ "/": `<!doctype html><title>${title}</title><main>${body}</main>` });
  defer(site.stop);
  const panel = await browser.openPanel();
  // The side panel may have loaded before the probe could be added to it.
  await panel.page.reload();
  await (await browser.context.newPage()).goto(site.local);
  await panel.button("Attach").click();
  await browser.quiet();
  return untilPainted(panel.page, title, () => panel.page.getByRole("menuitem", { name: "This page as text" }).click());
}

/** Fills the outbox from the keyboard while the hub is down, opens the popup on it, and lets it drain. */
async function outbox({ browser, hub }, panel, entries) {
  const cpuMsEach = async (count, work) => {
    const before = await browser.cpuSeconds();
    await work();
    return (((await browser.cpuSeconds()) - before) * 1000) / count;
  };
  const enqueue = async (count, text = () => words(8)) => {
    for (let done = 0; done < count; done++) {
      await panel.page.keyboard.insertText(text());
      await panel.page.keyboard.press("Enter");
      await panel.page.waitForFunction(() => document.querySelector("textarea").value === "");
    }
  };
  hub.isDown = true;
  hub.dropAll();
  const first = marker();
  await panel.composer.focus();
  await enqueue(1, () => first);
  await enqueue(entries - TIMED_ENTRIES - 1);
  const enqueued = await cpuMsEach(TIMED_ENTRIES, () => enqueue(TIMED_ENTRIES));
  const popup = await median(3, async () => (await browser.openCold("popup.html", first)).openMs);

  const shown = await browser.panelInTab();
  await shown.button("Retry now").waitFor();
  const applied = hub.state.applied.length;
  const delivered = () => hub.state.applied.length - applied;
  let start;
  const drained = await cpuMsEach(entries, async () => {
    hub.isDown = false;
    start = now();
    // The button is gone if a retry of the worker's own comes first.
    await shown.button("Retry now").evaluateAll((buttons) => buttons[0]?.click());
    await expect.poll(delivered, { intervals: [20], timeout: 120_000 }).toBeGreaterThanOrEqual(entries);
  });
  return { enqueued, popup, drained, drainMs: (now() - start) / entries };
}

const column = (scale) => () =>
  scoped(async (defer) => {
    const [long, other] = [transcript(2000 * scale), transcript(2000 * scale)];
    const subject = await startHub(long, defer);
    const { browser, hub } = subject;
    for (let index = 0; index < 500 * scale; index++) hub.addSession({ name: words(4), updatedAt: 1e9 + index });
    hub.addSession({ name: other.title }).seed(other.messages.length, (index) => textOf(other.messages[index]));
    const captured = await capture(browser, 100 * scale, defer);

    const panel = await browser.openCold("sidepanel.html", long.last);
    await browser.quiet();
    const list = await median(SAMPLES, async () => {
      const ms = await openList(panel, other.title);
      await panel.page.keyboard.press("Escape");
      return ms;
    });
    const switched = await median(SAMPLES, (run) => switchTo(panel, run % 2 ? long : other));
    const scrolled = await median(2 * SAMPLES, () => scrollBack(panel.page));
    return { captured, list, switched, scrolled, ...(await outbox(subject, panel, 100 * scale)) };
  });

export async function run(filter) {
  const results = await measure({ Small: column(1), Large: column(10) }, filter);
  const flat = (key, label) => [key, label, atMost(FLAT_RATIO * results.Small?.[key], "flat")];
  const rows = [
    flat("switched", "Thread switch, 2,000 / 20,000 messages, ms"),
    flat("scrolled", "Scrolling back a page in that thread, ms"),
    flat("list", "Opening a list of 500 / 5,000 sessions, ms"),
    flat("popup", "Cold popup, 100 / 1,000 messages waiting, ms"),
    flat("enqueued", "Enqueue behind those, CPU ms each"),
    flat("drained", "Drain, CPU ms each"),
    flat("drainMs", "Drain, ms each"),
    ["captured", "Capturing a page of 40 / 400 KB, ms", atMost(10 * results.Small?.captured, "in proportion")],
  ];
  printTable("Scale", results, rows, /Large/);
}
