/** A 2,000-token reply in threads of three lengths, by each route, beside the two baselines. */
import { statSync } from "node:fs";
import { join } from "node:path";
import { atLeast, atMost, measure, median, printTable } from "../report.ts";
import { scoped } from "../scope.ts";
import { markdown, marker, transcript } from "../text.ts";
import { pressedAt, watchFor } from "./browser.ts";
import { ask, stream } from "./stream.ts";
import { direct, floor, floorAt60, hub, nodeHost, stock } from "./subjects.ts";

const REPLY = markdown(7900);
const TOKENS_PER_SECOND = 200;
const OPENS = 5;
/** Enough to leave only plain messages in the panel's window. */
const EXCHANGES = 11;
/** Keys are painted with the next frame, so where in a frame they fall decides this much. */
const KEY_NOISE_MS = 4;

const column = (start, length) => () =>
  scoped(async (defer) => {
    const thread = transcript(length);
    const subject = await start(thread, defer);
    const { browser } = subject;
    let panel;
    let last = thread.last;
    const reopen = async (how) => {
      panel = await browser[how]("sidepanel.html", last);
      return panel.openMs;
    };
    const open = await median(OPENS, () => reopen("openAlone"));
    const wake = await median(OPENS, () => reopen("openCold"));

    await browser.quiet();
    const streamed = await stream(browser, panel.page, await ask(subject, panel), REPLY, TOKENS_PER_SECOND);

    const enter = await median(start === stock ? 3 : EXCHANGES, async () => {
      const reply = await ask(subject, panel);
      const mark = marker();
      const painted = await watchFor(panel.page, mark);
      reply.write(mark);
      reply.end();
      await painted();
      last = mark;
      return reply.arrivedAt - (await pressedAt(panel.page));
    });

    const history = (await subject.historyCost?.()) ?? 0;

    // A baseline stores nothing, and loads the same script for any thread.
    if (![stock, floor, floorAt60].includes(start)) await reopen("openAlone");
    await browser.quiet();
    const bytes = [...panel.scripts].reduce((sum, path) => sum + statSync(join(browser.build, path)).size, 0);
    return { ...streamed, open, wake, enter, ownEnter: enter - history, script: bytes / 1000 };
  });

const columnsOf = (name, start, lengths) =>
  Object.fromEntries(lengths.map((length) => [`${name} ${length.toLocaleString("en")}`, column(start, length)]));

export async function run(filter) {
  const lengths = [4, 2000, 20_000];
  const results = await measure(
    {
      Floor: column(floor, 4),
      "Floor at 60": column(floorAt60, 4),
      ...columnsOf("Stock", stock, [4, 2000]),
      ...columnsOf("Model", direct, lengths),
      ...columnsOf("Host", nodeHost, lengths),
      ...columnsOf("Hub", hub, lengths),
    },
    filter,
  );
  const { Floor = {} } = results;
  const rows = [
    ["cpu", "CPU of the whole browser, s", atMost(12.5 / 4), atMost(2 * Floor.cpu, "2 x floor")],
    ["rate", "Updates painted, per s", atLeast(20)],
    ["main", "Panel main thread, s", atMost(10.3 / 7)],
    ["behind", "Last chunk to paint, ms", atMost(107 / 2)],
    ["open", "Open to last message painted, ms", atMost(484 / 2)],
    ["wake", "The same with the worker stopped, ms", atMost(484 / 2)],
    ["enter", "Enter to request at the server, ms"],
    ["ownEnter", "The same less the cost of the history sent, ms", atMost(25 / 2)],
    ["key", "Key to paint p95, ms", atMost(Floor.key + KEY_NOISE_MS, "floor")],
    ["longestTask", "Longest task, ms (0: under 50)", atMost(0)],
    ["heap", "Panel heap after GC, MB", atMost(8)],
    ["script", "Script loaded for a plain thread, KB", atMost(750)],
  ];
  printTable("Panel, by messages", results, rows, /^(Model|Host|Hub)/);
}
