/**
 * One port is one socket: `true` says that it opened, a string is a frame, and either end's disconnect closes it, so
 * a socket dies with the worker that asked for it.
 *
 * The worker asks by message, and the document connects. A document that listened for ports would also be an end of
 * every view's port, which would then not close when the worker dies:
 * https://developer.chrome.com/docs/extensions/develop/concepts/messaging#port-lifetime
 */
import type { Runtime as Extension } from "webextension-polyfill";
import type { Dial } from "../../../io/socket.ts";

/** `pipe` is the name of the port to open. */
export type PipeRequest = { readonly pipe: string; readonly url: string };

export function servePipe(port: Extension.Port, url: string, dial: Dial, ended: () => void): void {
  const socket = dial(url, [], {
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
