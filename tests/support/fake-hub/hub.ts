import { createHash } from "node:crypto";
import { deleted, unavailable } from "./errors.ts";
import { Peer } from "./peer.ts";
import { FakeSession, freshInstance } from "./session.ts";

export const FOLDER = "/home/user/project";
export const TOKEN = "Zm9yLXRlc3RzLW9ubHktbm90LWEtcmVhbC10b2tlbi0";

/**
 * A strict Evener hub (v7, or v8 by `version`) with no I/O. Its agent answers `Reply to <prompt>`, unless a test has
 * taken the turn with `next()` or replaced `respond`. `state` is plain data: `persist` gets it before any frame that
 * depends on it is sent, and a hub made from it goes on as one whose daemons outlived it.
 */
export class FakeHub {
  peers = new Set();
  /** Every request that arrived. */
  requests = [];
  folders = [FOLDER, "/home/user/other"];
  /** Refuses connections. */
  isDown = false;
  /** Keeps its sockets open, and answers nothing. */
  isSilent = false;
  /** A slow read answers out of order. */
  readDelayMs = (_request) => 0;
  respond = async (turn) => {
    await turn.say(`Reply to ${turn.prompt}`);
    turn.finish();
  };
  #sessions = new Map();
  #faults = [];
  #takers = [];
  #persist;

  constructor(runtime, { token = TOKEN, version = "evener-appwire-v7", state, persist } = {}) {
    Object.assign(this, { runtime, token, version });
    /** `applied` lists each mutation that took effect, in order. */
    this.state = state ?? { counter: 0, sessions: [], deleted: [], applied: [], images: {} };
    this.#persist = persist;
    for (const data of this.state.sessions) {
      const session = new FakeSession(this, data);
      this.#sessions.set(data.ref, session);
      if (!data.live) continue;
      data.live = false;
      session.resume();
    }
  }

  get sessions() {
    return [...this.#sessions.values()];
  }

  addSession(fields = {}) {
    const id = `thr${this.nextNumber()}`;
    const daemon = { live: true, boot: 1, counter: 0, revision: 0, tasks: [], jobs: [], delegates: [], fields: {} };
    const about = {
      ref: `local:${id}`,
      cwd: FOLDER,
      model: "fake/small",
      updatedAt: Math.floor(this.runtime.now() / 1000),
    };
    const session = new FakeSession(this, { ...freshInstance(id), ...daemon, ...about, ...fields });
    this.#sessions.set(session.ref, session);
    this.state.sessions.push(session.data);
    this.listChanged();
    return session;
  }

  deleteSession(session) {
    session.kill();
    this.#sessions.delete(session.ref);
    this.state.sessions = this.sessions.map(({ data }) => data);
    this.state.deleted.push(session.ref);
    this.listChanged();
  }

  session(ref) {
    if (!this.#sessions.has(ref)) throw unavailable(ref);
    return this.#sessions.get(ref);
  }

  /** The session that a mutation names. */
  target(ref) {
    if (this.state.deleted.includes(ref)) throw deleted();
    return this.session(ref);
  }

  /** The next turn, for the test to play. */
  next() {
    return new Promise((resolve) => this.#takers.push(resolve));
  }

  /** Ends the socket of the next such request: `before` it runs, `during` (it runs, unanswered) or `after` its answer. */
  cut(method, when) {
    this.#faults.push({ method, cut: when });
  }

  /** Answers the next such requests with one of `errors.ts`, without running them. */
  refuse(method, refusal, times = 1) {
    for (let count = 0; count < times; count++) this.#faults.push({ method, refusal });
  }

  /** Runs the next such request late, even if its socket has ended. */
  stall(method, delayMs) {
    this.#faults.push({ method, delayMs });
  }

  /** Ends every socket, as a restart does. Daemons carry on. */
  dropAll() {
    for (const peer of [...this.peers]) peer.close();
  }

  rotate(token) {
    this.token = token;
    this.dropAll();
  }

  /** The status that the hub's guard gives an upgrade, from its lower-case headers. */
  gate({ authorization, origin, host }) {
    if (authorization !== `Bearer ${this.token}`) return 401;
    return origin === undefined || origin.endsWith(`://${host}`) ? 101 : 403;
  }

  /** The answer to a plain HTTP request. */
  http(path, headers) {
    if (path === "/api/health") return Response.json({ version: "fake" });
    if (this.gate(headers) === 401) return new Response("unauthorized", { status: 401 });
    if (path === "/rpc") return new Response("upgrade required", { status: 426 });
    const image = this.state.images[path];
    if (!image) return new Response("not found", { status: 404 });
    return new Response(Buffer.from(image.data, "base64"), { headers: { "content-type": image.mediaType } });
  }

  /** A `HubEnvironment` that reaches this hub in memory, each frame taking `latencyMs()` and keeping its order. */
  environment(latencyMs = () => 1) {
    const { runtime } = this;
    const lane = () => {
      const events = [];
      return (event) => {
        events.push(event);
        runtime.after(latencyMs(), () => events.shift()());
      };
    };
    const dial =
      ({ token }) =>
      (_url, _protocols, events) => {
        const [up, down] = [lane(), lane()];
        let peer;
        let isOpen = true;
        const tell = (name, text) => down(() => isOpen && events[name](text));
        up(() => {
          if (this.isDown || this.gate({ authorization: `Bearer ${token}` }) !== 101) return tell("close");
          peer = new Peer(this, { send: (text) => tell("message", text), close: () => tell("close") });
          tell("open");
        });
        return {
          send: (text) => up(() => peer.receive(text)),
          close() {
            isOpen = false;
            up(() => peer?.close());
          },
        };
      };
    const fetch = async (url, { headers } = {}) => {
      if (this.isDown) throw new TypeError("fetch failed");
      return this.http(new URL(url).pathname, headers);
    };
    return { runtime, dial, fetch };
  }

  nextNumber() {
    return ++this.state.counter;
  }

  save() {
    this.#persist?.(this.state);
  }

  takeFault(method) {
    const index = this.#faults.findIndex((fault) => fault.method === method);
    return index < 0 ? undefined : this.#faults.splice(index, 1)[0];
  }

  play(turn) {
    (this.#takers.shift() ?? this.respond)(turn);
  }

  keepImage(sessionId, { data, ...image }) {
    const url = `/s/${sessionId}/images/${createHash("sha256").update(data).digest("hex")}`;
    this.state.images[url] = { data, mediaType: image.mediaType };
    return { ...image, url };
  }

  publish(ref, method, params) {
    for (const peer of this.peers) if (peer.subscriptions.has(ref)) peer.send({ method, params });
  }

  listChanged() {
    const frame = { method: "evener/navigation/invalidated", params: { targets: [] } };
    for (const peer of this.peers) if (peer.isReady) peer.send(frame);
  }
}
