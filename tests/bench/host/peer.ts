import { once } from "node:events";
import { WebSocket } from "ws";
import { WS_SUBPROTOCOL } from "../../../lib/statewire/wire/names.ts";
import { offerHeaders } from "../../../lib/statewire/wire/negotiation.ts";
import { now } from "../clock.ts";

/** A client that does as little as it can, so that what is timed is the host: it keeps no documents. */
export class Peer {
  bytes = 0;
  /** Gets each packet as it came. */
  onPacket = (_bytes) => {};
  #socket;
  #protocol;
  #seq = 0;
  #answers = new Map();

  /** Resolves at the hello. */
  static async attach(url, token, offer, context = undefined) {
    const socket = new WebSocket(`${url.replace("http", "ws")}/ws?client=${crypto.randomUUID()}`, WS_SUBPROTOCOL);
    const peer = new Peer(socket, offer.name);
    await once(socket, "open");
    const headers = { ...offerHeaders([offer]), authorization: `Bearer ${token}` };
    socket.send(JSON.stringify({ headers, ctx: context && [{ protocol: offer.name, value: context }] }));
    const [hello] = await once(socket, "message");
    if (!hello.includes('"syn"')) throw new Error(`The attach was refused: ${hello}`);
    return peer;
  }

  constructor(socket, protocol) {
    this.#socket = socket;
    this.#protocol = protocol;
    socket.on("close", (code) => {
      throw new Error(`The host ended an attach with ${code}.`);
    });
    socket.on("message", (bytes) => {
      this.bytes += bytes.length;
      this.onPacket(bytes);
      if (this.#answers.size > 0 && bytes.includes('"cmd"')) this.#settle(JSON.parse(bytes).cmd ?? []);
    });
  }

  #settle(answers) {
    for (const answer of answers) {
      if (!answer.type || answer.type === "applied") continue;
      if (answer.type !== "result") throw new Error(`A command failed: ${JSON.stringify(answer)}`);
      this.#answers.get(answer.seq)();
      this.#answers.delete(answer.seq);
    }
  }

  /** Sends `[method, ...params]` commands in one frame, and resolves once the last has its result. */
  call(...commands) {
    const cmd = commands.map(([method, ...params]) => ({ seq: ++this.#seq, protocol: this.#protocol, method, params }));
    const results = cmd.map(({ seq }) => new Promise((resolve) => this.#answers.set(seq, resolve)));
    this.#socket.send(JSON.stringify({ cmd }));
    return Promise.all(results);
  }

  /** Resolves with the time of the first packet that holds `text`. */
  sees(text) {
    return new Promise((resolve) => {
      const listener = (bytes) => {
        if (!bytes.includes(text)) return;
        this.#socket.off("message", listener);
        resolve(now());
      };
      this.#socket.on("message", listener);
    });
  }

  close() {
    this.#socket.removeAllListeners("close").terminate();
  }
}
