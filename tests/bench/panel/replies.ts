/**
 * Long replies at 1,000 tokens a second. Of a 600 KB one, the first 540 KB come in large chunks and the last 60 KB
 * are measured: if they cost what the first 60 KB do, the whole costs in proportion to its length.
 */
import { pace } from "../clock.ts";
import { atLeast, atMost, measure, printTable } from "../report.ts";
import { scoped } from "../scope.ts";
import { codeBlock, markdown, transcript } from "../text.ts";
import { ask, stream } from "./stream.ts";
import { direct } from "./subjects.ts";

const MEASURED_CHARS = 60_000;
const TOKENS_PER_SECOND = 1000;
const FLAT_RATIO = 1.25;

const column = (write, chars) => () =>
  scoped(async (defer) => {
    const thread = transcript(4);
    const subject = await direct(thread, defer);
    const panel = await subject.browser.openCold("sidepanel.html", thread.last);
    const reply = await ask(subject, panel);
    const text = write(chars);
    const cut = chars > MEASURED_CHARS ? text.lastIndexOf("\n", text.length - MEASURED_CHARS) : 0;
    await pace(text.slice(0, cut).match(/.{1,1000}/gsu) ?? [], 100, reply.write);
    await subject.browser.quiet();
    return stream(subject.browser, panel.page, reply, text.slice(cut), TOKENS_PER_SECOND);
  });

export async function run(filter) {
  for (const [name, write] of Object.entries({ Markdown: markdown, Code: codeBlock })) {
    const [short, long] = [`${name} 60 KB`, `${name} 600 KB`];
    const results = await measure({ [short]: column(write, 60_000), [long]: column(write, 600_000) }, filter);
    const flat = (key) => atMost(FLAT_RATIO * results[short]?.[key], "flat");
    printTable("The last 60 KB of a reply", results, [
      ["cpu", "CPU of the whole browser, s", flat("cpu")],
      ["main", "Panel main thread, s", flat("main")],
      ["rate", "Updates painted, per s", atLeast(20)],
      ["behind", "Last chunk to paint, ms", atMost(708 / 2)],
      ["key", "Key to paint p95, ms", atMost(213 / 2)],
      ["longestTask", "Longest task, ms (0: under 50)", atMost(0)],
      ["heap", "Panel heap after GC, MB"],
    ]);
  }
}
