import { WebSocket } from "ws";
import type { AcceptedSocket } from "../../statewire/host/endpoint.ts";
import { FELL_BEHIND, TOO_LARGE } from "../../statewire/host/fins.ts";
import { DEFAULT_LIMITS } from "../../statewire/host/options.ts";
import { backlogWatch, finishSocket, NO_HEADERS } from "../../statewire/host/sockets.ts";
import { MAX_FRAME_BYTES } from "../../statewire/wire/limits.ts";
import type { Fin } from "../../statewire/wire/packet.ts";

/** Joins a client's socket to the one that `dial` opens once it has seen the first message. */
export function relay(client: AcceptedSocket, dial: (first: unknown) => Promise<WebSocket | Fin>): void {
  const life = new AbortController();
  const finish = (fin: Fin) => {
    life.abort();
    finishSocket(client, fin);
  };
  const timer = setTimeout(() => finish(NO_HEADERS), DEFAULT_LIMITS.wsInitTimeoutMs);
  life.signal.addEventListener("abort", () => clearTimeout(timer));
  client.onclose = () => life.abort();

  const waiting: (string | Buffer)[] = [];
  let waitingBytes = 0;
  const join = (actor: WebSocket) => {
    const isBacklogged = backlogWatch(client, DEFAULT_LIMITS.streamQueueSize);
    // A close follows every error.
    actor.on("error", () => {});
    actor.on("close", () => client.close());
    actor.on("message", (data) => (isBacklogged() ? finish(FELL_BEHIND) : client.send(data.toString())));
    actor.on("open", () => {
      for (const data of waiting.splice(0)) actor.send(data);
      client.onmessage = ({ data }) => actor.send(data as string | Buffer);
    });
    if (life.signal.aborted) actor.close();
    else life.signal.addEventListener("abort", () => actor.close());
  };
  client.onmessage = ({ data }) => {
    if (life.signal.aborted) return;
    const message = data as string | Buffer;
    waitingBytes += message.length + 1;
    if (waitingBytes > 2 * MAX_FRAME_BYTES) finish(TOO_LARGE);
    else if (waiting.push(message) === 1) {
      clearTimeout(timer);
      dial(data).then(
        (outcome) => (outcome instanceof WebSocket ? join(outcome) : finish(outcome)),
        () => finish({ reason: "error" }),
      );
    }
  };
}
