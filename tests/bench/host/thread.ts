import { THREAD_PROTOCOL } from "../../../lib/agent/protocol.ts";
import { say } from "../../interop/messages.ts";
import { pace } from "../clock.ts";
import { markdown, marker, words } from "../text.ts";
import { Peer } from "./peer.ts";

const SEED_BATCH = 40;

/** A new thread on `host`, whose replies come from `model`. */
export class BenchThread {
  #host;
  #model;
  #url;
  #anchor = null;
  #peers = [];

  static async open(host, model, length) {
    const thread = new BenchThread(host, model);
    thread.peer = await thread.attach({ interest: [] });
    for (let done = 0; done < length; done += SEED_BATCH) await thread.#seed(Math.min(SEED_BATCH, length - done));
    thread.peer = await thread.attach();
    thread.#peers.shift().close();
    return thread;
  }

  constructor(host, model) {
    this.#host = host;
    this.#model = model;
    this.#url = `${host.url}/${crypto.randomUUID()}`;
  }

  async attach(context = undefined) {
    const peer = await Peer.attach(this.#url, this.#host.token, THREAD_PROTOCOL, context);
    this.#peers.push(peer);
    return peer;
  }

  /** Sends a message, and has the model answer with `play(turn)`. Resolves once the run is over. */
  async exchange(play) {
    const ended = this.#model.next().then(async (turn) => {
      await play(turn);
      const idle = this.peer.sees('"idle":true');
      turn.finish();
      await idle;
    });
    await Promise.all([this.peer.call(this.#send("run/enqueue", words(10, 25))), ended]);
  }

  /** An exchange whose reply is `tokens` at that rate. Resolves once each of `peers` has all of it. */
  async stream(tokens, perSecond, peers, onToken = () => {}) {
    const last = marker();
    const seen = Promise.all(peers.map((peer) => peer.sees(last)));
    const write = (turn) => (token) => onToken(turn.text(token));
    await this.exchange((turn) => pace([...tokens, last], perSecond, write(turn)));
    await seen;
  }

  close() {
    for (const peer of this.#peers) peer.close();
  }

  #send(method, text) {
    const id = crypto.randomUUID();
    const params = say(id, text, this.#anchor);
    this.#anchor = id;
    return [method, params];
  }

  /** Adds `count` messages in two rounds: a question and its reply, then the steers sent meanwhile and theirs. */
  async #seed(count) {
    const steers = () => Array.from({ length: count - 3 }, () => this.#send("run/steer", markdown(250)));
    await this.exchange(async (turn) => {
      await this.peer.call(...steers());
      turn.text(markdown(450));
    });
  }
}
