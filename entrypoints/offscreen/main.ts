import browser, { type Runtime } from "webextension-polyfill";
import type { PipeRequest } from "../../lib/worker/backends/hub/pipe.ts";

/** The document outlives the worker, so it has to close itself. */
const IDLE_MS = 30_000;

const threads = new Set<Worker>();
const closeSoon = () => setTimeout(() => window.close(), IDLE_MS);
let closing = closeSoon();

browser.runtime.onMessage.addListener((message: unknown, sender: Runtime.MessageSender) => {
  const { pipe, url } = Object(message) as Partial<PipeRequest>;
  // A script in a tab may be running in a web page.
  if (!pipe || !url || sender.tab) return undefined;
  const thread = new Worker("/hub-socket.js");
  thread.postMessage({ pipe, url });
  threads.add(thread);
  clearTimeout(closing);

  const port = browser.runtime.connect({ name: pipe });
  const end = () => {
    port.disconnect();
    thread.terminate();
    if (threads.delete(thread) && threads.size === 0) closing = closeSoon();
  };
  thread.onerror = end;
  port.onDisconnect.addListener(end);
  return Promise.resolve(true);
});
