import browser, { type Runtime } from "webextension-polyfill";
import { systemRuntime } from "../../lib/io/runtime.ts";
import { webSocketDial } from "../../lib/io/socket.ts";
import { type PipeRequest, servePipe } from "../../lib/worker/backends/hub/pipe.ts";

/** The document outlives the worker, so it has to close itself. */
const IDLE_MS = 30_000;

const dial = webSocketDial((url) => new WebSocket(url));
const pipes = new Set<object>();
const closeSoon = () => setTimeout(() => window.close(), IDLE_MS);
let closing = closeSoon();

browser.runtime.onMessage.addListener((message: unknown, sender: Runtime.MessageSender) => {
  const { pipe, url } = Object(message) as Partial<PipeRequest>;
  // A script in a tab may be running in a web page.
  if (!pipe || !url || sender.tab) return undefined;
  const port = browser.runtime.connect({ name: pipe });
  clearTimeout(closing);
  pipes.add(port);
  servePipe(port, url, dial, systemRuntime, () => {
    if (pipes.delete(port) && pipes.size === 0) closing = closeSoon();
  });
  return Promise.resolve(true);
});
