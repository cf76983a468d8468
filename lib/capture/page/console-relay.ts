import browser from "webextension-polyfill";
import { type ConsoleReport, LINE_EVENT, MAX_LINES, STOP_EVENT, untilStopped } from "./console-events.ts";

/** Passes the hook's lines to the worker, one report at a time, so that a page in an error loop cannot flood it. */
export function relayConsole(): void {
  const stop = () => document.dispatchEvent(new Event(STOP_EVENT));
  // Scripts of an earlier recording would report everything twice.
  stop();
  const signal = untilStopped();
  let report = { consoleLines: [] as string[], dropped: 0 } satisfies ConsoleReport;
  let sending = false;

  async function send(): Promise<void> {
    sending = true;
    do {
      const sent = report;
      report = { consoleLines: [], dropped: 0 };
      const isRecorded = await browser.runtime.sendMessage(sent).catch(() => false);
      if (!isRecorded && !signal.aborted) stop();
    } while (report.consoleLines.length > 0 && !signal.aborted);
    sending = false;
  }

  const onLine = (event: Event) => {
    if (report.consoleLines.push(String((event as CustomEvent).detail)) > MAX_LINES) {
      report.consoleLines.shift();
      report.dropped++;
    }
    if (!sending) void send();
  };
  document.addEventListener(LINE_EVENT, onLine, { signal });
  // An empty report asks whether this is the tab that is being recorded.
  void send();
}
