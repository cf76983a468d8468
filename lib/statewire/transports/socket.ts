import type { Socket, SocketEvents } from "../../io/socket.ts";
import type { Attach, AttachEvents, AttachRequest } from "../client/transport.ts";
import { WS_HEARTBEAT } from "../wire/names.ts";

type Opening = { readonly headers: Readonly<Record<string, string>>; open(events: SocketEvents): Socket };

/** One attach over anything that carries text both ways: a first message with the headers, then frames and packets. */
export function attachSocket(
  prepare: () => Opening | Promise<Opening>,
  { ctx }: AttachRequest,
  events: AttachEvents,
  signal: AbortSignal,
): Attach {
  let socket: Socket | undefined;
  const start = async () => {
    const { headers, open } = await prepare();
    if (signal.aborted) return;
    socket = open({
      open: () => send(JSON.stringify({ headers, ctx })),
      message: events.packet,
      close: () => events.dropped(),
    });
    signal.addEventListener("abort", () => socket?.close());
  };
  const send = (text: string): undefined => {
    try {
      if (!signal.aborted) socket?.send(text);
    } catch (error) {
      // A port throws once its other end has gone, which can be before it says so.
      queueMicrotask(() => events.dropped(error));
    }
  };
  start().catch(events.dropped);
  return { send, ping: () => send(WS_HEARTBEAT) };
}
