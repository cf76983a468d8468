/**
 * The offscreen document's end of the pipe. A port named for a URL is one socket: `true` says that it opened, a
 * string is a frame, and either end's disconnect closes it, so a socket dies with the worker that asked for it.
 */
import type { Runtime as Extension } from "webextension-polyfill";
import type { Dial } from "../../../io/socket.ts";

export const PIPE_PREFIX = "hub-pipe:";

export function servePipe(port: Extension.Port, dial: Dial, ended: () => void): void {
  const socket = dial(port.name.slice(PIPE_PREFIX.length), [], {
    open: () => port.postMessage(true),
    message: (text) => port.postMessage(text),
    close() {
      port.disconnect();
      ended();
    },
  });
  port.onMessage.addListener((text) => socket.send(String(text)));
  port.onDisconnect.addListener(() => {
    socket.close();
    ended();
  });
}
