/** A text socket: a WebSocket, a runtime port, the offscreen pipe or a simulated link. */
export type Socket = {
  send(text: string): void;
  /** No event follows. */
  close(): void;
};

/** Never called before the dial has returned. `close` is the last, and also reports a failed dial. */
export type SocketEvents = {
  open(): void;
  message(text: string): void;
  close(): void;
};

export type Dial = (url: string, protocols: readonly string[], events: SocketEvents) => Socket;

/** Dials with the standard WebSocket API, which the `ws` package has too. */
export function webSocketDial(create: (url: string, protocols: string[]) => WebSocket): Dial {
  return (url, protocols, events) => {
    const socket = create(url, [...protocols]);
    socket.onopen = () => events.open();
    socket.onmessage = ({ data }) => events.message(String(data));
    socket.onclose = () => events.close();
    // A close follows every error, and `ws` throws an error that has no listener.
    socket.onerror = () => {};
    return {
      send: (text) => socket.send(text),
      close() {
        socket.onopen = socket.onmessage = socket.onclose = null;
        socket.close();
      },
    };
  };
}
