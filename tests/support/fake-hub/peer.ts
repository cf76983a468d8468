import { Refusal } from "./errors.ts";
import { METHODS } from "./methods.ts";
import { checkKeys, isMutation, mutate } from "./mutations.ts";

const SLOW_READS = ["thread/read", "thread/turns/list"];

const versionNumber = (version) => Number(/^evener-appwire-v(\d+)$/.exec(version)?.[1]);

/** One client's connection, on any socket: `{ send(text), close() }`. */
export class Peer {
  subscriptions = new Set();
  isReady = false;
  #hub;
  #socket;

  constructor(hub, socket) {
    this.#hub = hub;
    this.#socket = socket;
    hub.peers.add(this);
  }

  send(frame) {
    if (this.#hub.peers.has(this)) this.#socket.send(JSON.stringify(frame));
  }

  close() {
    if (this.#hub.peers.delete(this)) this.#socket.close();
  }

  receive(text) {
    const hub = this.#hub;
    if (!hub.peers.has(this)) return;
    const frame = parse(text);
    if (!frame?.method || "jsonrpc" in frame) return this.close();
    if (frame.id === undefined || hub.isSilent) return;
    hub.requests.push(frame);
    const fault = hub.takeFault(frame.method);
    if (fault?.cut === "before" || fault?.cut === "during") this.close();
    if (fault?.cut === "before") return;
    const answer = () => {
      const response = this.#respond(frame, fault?.refusal);
      hub.save();
      this.send({ id: frame.id, ...response });
      if (fault?.cut === "after") this.close();
    };
    const delayMs = fault?.delayMs ?? (SLOW_READS.includes(frame.method) ? hub.readDelayMs(frame) : 0);
    if (delayMs > 0) hub.runtime.after(delayMs, answer);
    else answer();
  }

  #respond({ method, params = {} }, refusal) {
    try {
      if (refusal) throw refusal;
      return { result: this.#run(method, params) ?? {} };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { error: error.wire };
    }
  }

  #run(method, params) {
    const hub = this.#hub;
    if (method === "ping") return {};
    if (method === "initialize") return this.#initialize(params);
    if (!this.isReady) throw new Refusal(-32600, "invalidParams", "initialize required");
    if (isMutation(method)) return mutate(hub, method, params);
    if (!Object.hasOwn(METHODS, method)) throw new Refusal(-32601, "methodNotFound", `method not found: ${method}`);
    const [keys, run] = METHODS[method];
    checkKeys(params, keys);
    const needsSession = keys.startsWith("ref") && method !== "thread/unsubscribe";
    return run({ hub, peer: this, session: needsSession && hub.session(params.ref) }, params);
  }

  #initialize({ protocolVersion: given }) {
    const { version } = this.#hub;
    if (this.isReady) throw new Refusal(-32600, "invalidParams", "already initialized");
    if (versionNumber(given) < versionNumber(version)) {
      const message = `protocol version "${given}" is older than this server's "${version}": upgrade required`;
      throw new Refusal(-32600, "upgradeRequired", message);
    }
    if (given !== version) {
      throw new Refusal(-32600, "invalidParams", `protocol version "${given}" is incompatible; want "${version}"`);
    }
    this.isReady = true;
    const features = { threadList: true, turnStart: true, turnSteer: true, threadClear: true, threadShutdown: true };
    return {
      serverInfo: { name: "evener-hub", version: "fake" },
      protocolVersion: version,
      sourceId: "local",
      features,
    };
  }
}

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
