import { openLink, SOCKET } from "../world/link.ts";
import { Process } from "../world/world.ts";

/** A program on another machine. `start` is run for each of its lives, and returns what accepts a socket. */
export class Server {
  token = "token-0";
  #world;
  #start;
  #life;
  #rotations = 0;

  constructor(world, start) {
    this.#world = world;
    this.#start = start;
  }

  get isUp() {
    return this.#life?.process.alive === true;
  }

  async start() {
    if (this.isUp) return;
    const life = { process: new Process(this.#world, "host"), sockets: [] };
    this.#life = life;
    this.#world.log("host", "starts");
    life.process.onDeath(() => this.#world.after(this.#world.spread(40_000), () => this.start()));
    life.accept = await this.#start(life.process);
  }

  crash() {
    this.#life.process.kill();
  }

  rotateToken() {
    this.token = `token-${++this.#rotations}`;
    for (const end of this.#life.sockets.splice(0)) end();
  }

  /** A `Dial` for `client`. What is given beside the URL goes to the server with it. */
  dial(client, ...credentials) {
    return (url, _protocols, events) =>
      openLink(client, SOCKET, events, (socket) => {
        const { process, accept, sockets } = this.#life;
        const connection = process.alive && accept?.(new URL(url), socket, ...credentials);
        if (!connection) return undefined;
        sockets.push(() => [socket.close(), process.alive && connection.close()]);
        return { process, message: (text) => connection.message(text), close: () => connection.close() };
      });
  }

  /** A `fetch` for `client`, which `answer` serves while the server is up. */
  fetch(client, answer) {
    return (...request) =>
      new Promise((resolve, reject) =>
        client.runtime.after(20, () => (this.isUp ? resolve(answer(...request)) : reject(new TypeError("down")))),
      );
  }

  /** Makes a write durable after a moment, unless the server dies on one side of it or the other. */
  commit(process, write) {
    const world = this.#world;
    return new Promise((resolve) =>
      process.runtime.after(world.spread(30), () => {
        if (world.strikes("host dies before a commit")) return process.kill();
        write();
        if (world.strikes("host dies after a commit")) return process.kill();
        resolve();
      }),
    );
  }
}
