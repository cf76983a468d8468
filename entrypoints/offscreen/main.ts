import browser from "webextension-polyfill";
import { webSocketDial } from "../../lib/io/socket.ts";
import { PIPE_PREFIX, servePipe } from "../../lib/worker/backends/hub/pipe.ts";

/** The document outlives the worker, so it has to close itself. */
const IDLE_MS = 30_000;

const dial = webSocketDial((url) => new WebSocket(url));
const pipes = new Set<object>();
const closeSoon = () => setTimeout(() => window.close(), IDLE_MS);
let closing = closeSoon();

browser.runtime.onConnect.addListener((port) => {
  // A script in a tab may be running in a web page.
  if (!port.name.startsWith(PIPE_PREFIX) || port.sender?.tab) return;
  clearTimeout(closing);
  pipes.add(port);
  servePipe(port, dial, () => {
    if (pipes.delete(port) && pipes.size === 0) closing = closeSoon();
  });
});
