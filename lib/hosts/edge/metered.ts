import type { Socket } from "../../statewire/host/sockets.ts";

const ALLOWANCE_CHARS = 64 * 1024 * 1024;

/**
 * For a platform that does not show what waits on a socket. Past an allowance, all that was sent counts as unread, so
 * the host cuts the attach off. A client that was reading attaches again at once.
 */
export function metered(socket: Socket): Socket {
  let sent = 0;
  return {
    send(data) {
      sent += data.length;
      socket.send(data);
    },
    close: (code, reason) => socket.close(code, reason),
    get bufferedAmount() {
      return sent > ALLOWANCE_CHARS ? Infinity : 0;
    },
  };
}
