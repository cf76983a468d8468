import { once } from "node:events";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { WebSocketServer } from "ws";
import { systemRuntime } from "../../../lib/io/runtime.ts";
import { listen } from "../process.ts";
import { FakeHub } from "./hub.ts";
import { approval, comparisonOf, invitationTo } from "./pairing.ts";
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

  /** Each device's claim on `invitation`. One is approved once it is among `approved`, by its code. */
  const pairing = { claims: [], approved: new Set() };

  async function claim(request) {
    if (request.headers.origin) return new Response("no browsers", { status: 403 });
    const body = await json(request);
    const code = comparisonOf(body);
    pairing.claims.push(code);
    return Response.json(
      pairing.approved.has(code) ? approval(body, { ...place, token: hub.token }) : { state: "pending" },
    );
  }

  const server = createServer(async (request, response) => {
    const { url, headers, socket } = request;
    arrivals.push({ url, headers });
    if (hub.isDown) return socket.destroy();
    const answer = url === "/api/device-pairing" ? await claim(request) : hub.http(url, headers);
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

  const place = { host: "127.0.0.1", port: await listen(server, port) };
  const url = `http://${place.host}:${place.port}`;
  pairing.invitation = invitationTo(place);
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
  return Object.assign(hub, { url, authUrl: `${url}/auth/${hub.token}`, arrivals, pairing, holdUpgrades, stop });
}
