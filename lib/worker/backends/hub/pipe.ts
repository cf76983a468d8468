/**
 * A hub's socket lives in a thread of the offscreen document's, since that document shares its own with the panel.
 * Frames go to and from the worker on a broadcast channel. A port of the same name only ties their lives together:
 * either end's disconnect closes the socket, so it dies with the worker that asked for it.
 *
 * The worker asks by message, and the document connects. A document that listened for ports would also be an end of
 * every view's port, which would then not close when the worker dies:
 * https://developer.chrome.com/docs/extensions/develop/concepts/messaging#port-lifetime
 */
import type { Runtime } from "../../../io/runtime.ts";
import type { Dial } from "../../../io/socket.ts";
import { pacer } from "../../views/pacer.ts";

/** A hub sends a frame for each token. These cross together, as often as a view is updated, and any other at once. */
const DELTA = /^.{0,40}"method": ?"[\w/]*delta"/i;

/** `pipe` names the channel and the port. */
export type PipeRequest = { readonly pipe: string; readonly url: string };

/** What the worker hears. It sends only frames, one at a time. */
export type PipeEvent = "open" | "close" | readonly string[];

export function servePipe({ pipe, url }: PipeRequest, dial: Dial, runtime: Runtime): void {
  const channel = new BroadcastChannel(pipe);
  const tell = (event: PipeEvent) => channel.postMessage(event);
  const life = new AbortController();
  const frames: string[] = [];
  const passing = pacer(runtime, life.signal, () => tell(frames.splice(0)));
  const socket = dial(url, [], {
    open: () => tell("open"),
    message(text) {
      frames.push(text);
      if (DELTA.test(text)) passing.soon();
      else passing.now();
    },
    close() {
      life.abort();
      tell(frames);
      tell("close");
      channel.close();
    },
  });
  channel.onmessage = ({ data }) => socket.send(data);
}
