/** Search, on the extension's own store in Chromium, each time from a new worker. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { ROOT, scratchFolder } from "../../support/process.ts";
import { plainBrowser, servePage } from "../../support/web-page.ts";
import { atMost, measure, median, printTable } from "../report.ts";
import { scoped } from "../scope.ts";

/** Words by their rank, and how much of the last is typed. */
const QUERIES = {
  "the commonest word": [[1]],
  "a rare word": [[5000]],
  "one letter": [[1], 1],
  "two letters": [[1], 2],
  "four words, the last half typed": [[1, 2, 7, 30], 3],
};

async function inBrowser(site, profile, work) {
  const browser = await plainBrowser(profile);
  const page = await browser.newPage();
  await page.goto(site.url);
  const inNewWorker = (...step) =>
    page.evaluate(async (step) => {
      const worker = new Worker("/main.js");
      const result = new Promise((resolve, reject) => {
        worker.onmessage = ({ data }) => resolve(data);
        worker.onerror = ({ message }) => reject(new Error(message));
      });
      worker.postMessage(step);
      return result.finally(() => worker.terminate());
    }, step);
  return work(inNewWorker).finally(() => browser.close());
}

const column = (messages) => () =>
  scoped(async (defer) => {
    const site = await servePage(join(ROOT, "tests/bench/search/worker.ts"));
    defer(site.close);
    const profile = scratchFolder("search");
    defer(() => rmSync(profile, { recursive: true, force: true }));
    const figures = await inBrowser(site, profile, (step) => step("fill", messages));
    await inBrowser(site, profile, async (step) => {
      figures.first = await step("search", [3]);
      for (const [name, query] of Object.entries(QUERIES))
        figures[name] = await median(5, () => step("search", ...query));
    });
    return figures;
  });

export async function run(filter) {
  printTable("Search, by messages", await measure({ "10,000": column(10_000), "100,000": column(100_000) }, filter), [
    ...Object.keys(QUERIES).map((name) => [name, `From a new worker: ${name}, ms`, atMost(100)]),
    ["first", "The first after a browser start, ms", atMost(100)],
    ["store", "Storing a message, ms"],
    ["index", "Indexing a message, ms"],
  ]);
}
