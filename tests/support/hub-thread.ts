import { setMaxListeners } from "node:events";
import { INTENT_LANE } from "../../lib/model/intent.ts";
import { textOf } from "../../lib/model/message.ts";
import { openRequests, waitingMessages } from "../../lib/model/run.ts";
import { MAIN_NS } from "../../lib/model/thread.ts";
import { memoryStorage } from "../../lib/outbox/memory.ts";
import { Outbox } from "../../lib/outbox/outbox.ts";

// An open thread's parts all end with one signal, and Node takes more than ten listeners for a leak.
setMaxListeners(20);

/** A hub's thread as the worker holds it: an outbox and an id that last, and a link that `restart` replaces. */
export class HubThread {
  attachments = new Map();
  #connect;
  #runtime;
  #end;

  /** `connect(signal)` gives the backend. With `setup`, the thread is still to be made. */
  static async open(connect, runtime, { id = "new", setup, storage = memoryStorage() } = {}) {
    const thread = Object.assign(new HubThread(), { id, storage });
    thread.#connect = connect;
    thread.#runtime = runtime;
    thread.outbox = await Outbox.open(thread.storage, runtime);
    if (setup) await thread.ask("thread/create", setup);
    await thread.restart();
    return thread;
  }

  async restart() {
    this.close();
    this.#end = new AbortController();
    const { signal } = this.#end;
    this.outbox = await Outbox.open(this.storage, this.#runtime);
    this.backend = this.#connect(signal);
    const adopt = async (id) => {
      this.id = id;
    };
    const attachment = async (id) => this.attachments.get(id);
    this.link = this.backend.open({ id: this.id, outbox: this.outbox, adopt, attachment }, signal);
    this.window = this.link.window({ ns: MAIN_NS, before: 20 }, signal);
    this.signal = signal;
  }

  close() {
    this.#end?.abort();
  }

  get state() {
    return this.link.state.get();
  }

  get run() {
    return this.state?.runs[0];
  }

  get messages() {
    return this.window.content.get()?.messages ?? [];
  }

  /** What was said, by either side. */
  get texts() {
    return this.messages.map(textOf).filter(Boolean);
  }

  get waiting() {
    return waitingMessages(this.run).map(textOf);
  }

  /** Each entry's state, and why it is held. */
  get entries() {
    return this.outbox.entries.map(({ state, localMeta }) => (state === "held" && localMeta?.problem?.code) || state);
  }

  ask(method, params, id = undefined) {
    const localMeta = { instanceId: this.link?.state.get()?.instanceId };
    return this.outbox.enqueue({ id, protocol: INTENT_LANE, command: { method, params: [params] }, localMeta });
  }

  send(text, { behavior, files = [] } = {}) {
    const message = { id: this.#runtime.uuid(), role: "user", parts: [...files, { type: "text", text }] };
    return this.ask("run/send", { runId: "any", behavior, message }, message.id);
  }

  stop() {
    return this.ask("run/stop", { runId: this.run.runId });
  }

  answer(response) {
    return this.ask("run/input", { requestId: openRequests(this.run)[0].id, response });
  }
}
