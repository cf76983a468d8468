import { once } from "node:events";
import { connect, createServer } from "node:net";
import { listen } from "./process.ts";

/** A loopback proxy to a loopback port, which can lose what the server says and then cut the line. */
export async function startProxy(target) {
  const sockets = new Set();
  const proxy = {
    mute: false,
    /** Hears of each piece that a client sends. */
    onRequest(_bytes) {},
    cut() {
      for (const socket of sockets) socket.destroy();
    },
    async stop() {
      proxy.cut();
      await once(server.close(), "close");
    },
  };
  const server = createServer((client) => {
    const upstream = connect(target, "127.0.0.1");
    client.on("data", (data) => proxy.onRequest(data)).pipe(upstream);
    upstream.on("data", (data) => proxy.mute || client.write(data));
    for (const [socket, other] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(socket.setNoDelay());
      socket.on("error", () => {}).on("close", () => sockets.delete(socket) && other.destroy());
    }
  });
  proxy.port = await listen(server);
  return proxy;
}
