import browser, { type Runtime } from "webextension-polyfill";
import type { HubAddress } from "../../../appwire/http.ts";
import { type Dial, type Socket, webSocketDial } from "../../../io/socket.ts";
import { mendHeaders } from "../header-rule.ts";
import type { PipeEvent, PipeRequest } from "./pipe.ts";

/** Who waits for each port that has been asked for. */
const awaited = new Map<string, (port: Runtime.Port) => void>();

function takePort(port: Runtime.Port): void {
  if (!port.sender?.tab) awaited.get(port.name)?.(port);
}

const pipeDial: Dial = (url, _protocols, events) => {
  const request: PipeRequest = { pipe: `hub-pipe:${crypto.randomUUID()}`, url };
  const channel = new BroadcastChannel(request.pipe);
  let tie: Runtime.Port | undefined;
  let isClosed = false;
  const close = () => {
    isClosed = true;
    channel.close();
    tie?.disconnect();
  };
  const end = () => {
    if (isClosed) return;
    close();
    events.close();
  };
  channel.onmessage = ({ data }: MessageEvent<PipeEvent>) => {
    if (data === "open") events.open();
    else if (data === "close") end();
    else for (const frame of data) if (!isClosed) events.message(frame);
  };
  awaited.set(request.pipe, (port) => {
    awaited.delete(request.pipe);
    tie = port;
    if (isClosed) port.disconnect();
    else port.onDisconnect.addListener(end);
  });
  // Adding the same listener again does nothing.
  browser.runtime.onConnect.addListener(takePort);
  void browser.runtime
    .sendMessage(request)
    .catch(() => false)
    .then((isTaken) => isTaken || (awaited.delete(request.pipe) && end()));
  return { send: (text) => isClosed || channel.postMessage(text), close };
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
    // It throws if the document is open. After any other failure nothing takes the request for a pipe.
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
