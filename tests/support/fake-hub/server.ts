import { once } from "node:events";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { WebSocketServer } from "ws";
import { systemRuntime } from "../../../lib/io/runtime.ts";
import { listen } from "../process.ts";
import { FakeHub } from "./hub.ts";
import { Peer } from "./peer.ts";

function keptIn(file) {
  return {
    state: existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined,
    persist(state) {
      writeFileSync(`${file}.new`, JSON.stringify(state));
      renameSync(`${file}.new`, file);
    },
  };
}

/** A `FakeHub` on loopback, with `url`, `authUrl`, `arrivals` and `stop`. With `stateFile` it survives a kill. */
export async function startFakeHub({ port = 0, stateFile, ...options } = {}) {
  const hub = new FakeHub(systemRuntime, { ...options, ...(stateFile && keptIn(stateFile)) });
  const sockets = new WebSocketServer({ noServer: true });
  /** The path and headers of every HTTP request and upgrade. */
  const arrivals = [];

  const server = createServer(async ({ url, headers, socket }, response) => {
    arrivals.push({ url, headers });
    if (hub.isDown) return socket.destroy();
    const answer = hub.http(url, headers);
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(Buffer.from(await answer.arrayBuffer()));
  });
  let upgradesHeld;
  server.on("upgrade", async (request, socket, head) => {
    const { url, headers } = request;
    arrivals.push({ url, headers });
    socket.on("error", () => {});
    await upgradesHeld;
    if (hub.isDown) return socket.destroy();
    const status = url.split("?")[0] === "/rpc" ? hub.gate(headers) : 404;
    if (status !== 101) return socket.end(`HTTP/1.1 ${status} Refused\r\nContent-Length: 0\r\n\r\n`);
    sockets.handleUpgrade(request, socket, head, (ws) => {
      const peer = new Peer(hub, { send: (text) => ws.send(text), close: () => socket.end() });
      ws.on("message", (data) => peer.receive(String(data)));
      ws.on("close", () => peer.close());
      ws.on("error", () => {});
    });
  });

  const url = `http://127.0.0.1:${await listen(server, port)}`;
  async function stop() {
    for (const session of hub.sessions) session.turn?.abandon();
    for (const ws of sockets.clients) ws.terminate();
    server.closeAllConnections();
    await once(server.close(), "close");
  }
  /** Leaves handshakes unanswered until the function that it returns is called. */
  function holdUpgrades() {
    let release;
    upgradesHeld = new Promise((resolve) => {
      release = resolve;
    });
    return release;
  }
  return Object.assign(hub, { url, authUrl: `${url}/auth/${hub.token}`, arrivals, holdUpgrades, stop });
}
