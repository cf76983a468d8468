/** Times the extension's database in Chromium: `node --import tsx tests/bench/store.ts [messages]`. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { ROOT, scratchFolder } from "../support/process.ts";
import { plainBrowser, servePage } from "../support/web-page.ts";

const messages = Number(process.argv[2] ?? 100_000);
/** Words by their rank, and how much of the last is typed. */
const QUERIES = {
  "the commonest word": [[1]],
  "a rare word": [[5000]],
  "one letter": [[1], 1],
  "two letters": [[1], 2],
  "four words, the last half typed": [[1, 2, 7, 30], 3],
};

const site = await servePage(join(ROOT, "tests/bench/store-worker.ts"));
const profile = scratchFolder("store-bench");

async function inBrowser(work) {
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

try {
  const figures = await inBrowser((run) => run("fill", messages));
  await inBrowser(async (run) => {
    figures["first search after a browser start, ms"] = await run("search", [3]);
    for (const [name, query] of Object.entries(QUERIES)) {
      const times = [];
      for (let i = 0; i < 5; i++) times.push(await run("search", ...query));
      figures[`search from a new worker: ${name}, ms`] = times.sort((a, b) => a - b)[2];
    }
    Object.assign(figures, await run("read"));
  });
  console.table(figures);
} finally {
  site.close();
  rmSync(profile, { recursive: true, force: true });
}
