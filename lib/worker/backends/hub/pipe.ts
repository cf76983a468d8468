/**
 * One port is one socket: `true` says that it opened, an array holds frames, and either end's disconnect closes it, so
 * a socket dies with the worker that asked for it.
 *
 * The worker asks by message, and the document connects. A document that listened for ports would also be an end of
 * every view's port, which would then not close when the worker dies:
 * https://developer.chrome.com/docs/extensions/develop/concepts/messaging#port-lifetime
 */
import type { Runtime as Extension } from "webextension-polyfill";
import type { Runtime } from "../../../io/runtime.ts";
import type { Dial } from "../../../io/socket.ts";
import { pacer } from "../../views/pacer.ts";

/** A hub sends a frame for each token. These cross together, as often as a view is updated, and any other at once. */
const DELTA = /^.{0,40}"method": ?"[\w/]*delta"/i;

/** `pipe` is the name of the port to open. */
export type PipeRequest = { readonly pipe: string; readonly url: string };

export function servePipe(port: Extension.Port, url: string, dial: Dial, runtime: Runtime, ended: () => void): void {
  const life = new AbortController();
  life.signal.addEventListener("abort", ended);
  const frames: string[] = [];
  const pass = () => frames.length > 0 && port.postMessage(frames.splice(0));
  const passing = pacer(runtime, life.signal, pass);
  const socket = dial(url, [], {
    open: () => port.postMessage(true),
    message(text) {
      frames.push(text);
      if (DELTA.test(text)) passing.soon();
      else passing.now();
    },
    close() {
      if (!life.signal.aborted) pass();
      port.disconnect();
      life.abort();
    },
  });
  port.onMessage.addListener((text) => socket.send(String(text)));
  port.onDisconnect.addListener(() => {
    life.abort();
    socket.close();
  });
}
