import browser from "webextension-polyfill";
import type { HubAddress } from "../../../appwire/http.ts";
import { type Dial, type Socket, webSocketDial } from "../../../io/socket.ts";
import { mendHeaders } from "../header-rule.ts";
import { PIPE_PREFIX } from "./pipe.ts";

const pipeDial: Dial = (url, _protocols, events) => {
  const port = browser.runtime.connect({ name: PIPE_PREFIX + url });
  port.onMessage.addListener((frame) => (frame === true ? events.open() : events.message(String(frame))));
  port.onDisconnect.addListener(() => {
    // Reading it marks as handled the error of a document that had just closed.
    void browser.runtime.lastError;
    events.close();
  });
  return { send: (text) => port.postMessage(text), close: () => port.disconnect() };
};

let opening: Promise<void> | undefined;

/** Chromium applies no header rule to a worker's socket, so a document holds it. Firefox's background is one. */
async function dialOfDocument(): Promise<Dial> {
  if (!browser.offscreen) return webSocketDial((url) => new WebSocket(url));
  opening ??= browser.offscreen
    .createDocument({
      url: "offscreen.html",
      reasons: ["WORKERS"],
      justification: "Holds the socket to an Evener hub, whose handshake needs a header.",
    })
    // It throws if the document is open. After any other failure the port closes at once.
    .catch(() => {})
    .finally(() => {
      opening = undefined;
    });
  await opening;
  return pipeDial;
}

/** The last handshake to each URL. They take turns, or one would get the other's token. */
const handshakes = new Map<string, Promise<void>>();

/** Sockets that pass a hub's guard. The rule that adds the token lasts only as long as the handshake. */
export function hubDial({ token }: HubAddress): Dial {
  return (url, protocols, events) => {
    const handshake = new AbortController();
    const { signal } = handshake;
    const over = new Promise((resolve) => signal.addEventListener("abort", resolve, { once: true }));
    let socket: Socket | undefined;
    const end = (tell: () => void) => () => {
      handshake.abort();
      tell();
    };
    const start = async () => {
      const rule = mendHeaders({ url, type: "websocket", set: { Authorization: `Bearer ${token}` } }, signal);
      const [dial] = await Promise.all([dialOfDocument(), rule]);
      if (!signal.aborted)
        socket = dial(url, protocols, { ...events, open: end(events.open), close: end(events.close) });
      await over;
    };
    const fail = () => void (signal.aborted || end(events.close)());
    handshakes.set(url, Promise.resolve(handshakes.get(url)).then(start).catch(fail));
    return { send: (text) => socket?.send(text), close: end(() => socket?.close()) };
  };
}
