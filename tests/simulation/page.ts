import { APP_PORT } from "../../lib/model/view.ts";
import { Draft } from "../../lib/react/worker/draft.ts";
import { ThreadLink } from "../../lib/react/worker/thread-link.ts";
import { openLink } from "../../lib/react/worker/worker-link.ts";
import { portTransport } from "../../lib/statewire/transports/port.ts";
import { Process } from "./world/world.ts";

/** What the user sends more than once. */
export const SAME_WORDS = "again";

/** A panel without its components: the real links and draft, on the app document and at most one thread. */
export class Page {
  #process;
  #observer;
  #links = [];
  /** The messages that its thread must show. */
  #known = new Set();
  #lastOffer;

  constructor({ world, browser, observer }, name, key) {
    this.name = name;
    this.key = key;
    this.#process = new Process(world, name);
    this.#observer = observer;
    const open = (port, options) => {
      const transport = portTransport(() => browser.connect(this.#process, port));
      this.#links.push(openLink(transport, options));
      return this.#links.at(-1);
    };
    this.app = open(APP_PORT, { initial: { outbox: [] }, context: {}, unreachable: (view) => view });
    if (!key) return;

    for (const { id, thread, isAccepted } of observer.messages.values()) {
      if (thread === key && isAccepted) this.#known.add(id);
    }
    this.thread = new ThreadLink(open, key);
    this.draft = new Draft(this.thread);
    this.thread.view.subscribe(() => this.#look());
    const offer = this.thread.offer.bind(this.thread);
    this.thread.offer = (method, params) => this.#follow(params, offer(method, params));
  }

  get view() {
    return this.thread.view.get();
  }

  /** Closes at once, as a window does, whatever is on its way. */
  close() {
    this.#process.kill();
    for (const link of this.#links) link.close();
  }

  #look() {
    // A view that cannot reach the worker, or has not yet, says so.
    const isBlank = this.view.capabilities.length === 0;
    if (this.#process.alive && !isBlank) this.#observer.shown(this.name, this.view, this.#known);
  }

  async #follow({ message: sent, behavior }, answer) {
    if (!sent) return answer;
    const { world } = this.#process;
    const [{ text }] = sent.parts;
    const fields = { thread: this.key, behavior, texts: new Set([text]), previous: this.#lastOffer };
    if (text !== SAME_WORDS) fields.typedAs = text;
    const message = this.#observer.offered(sent.id, fields);
    this.#lastOffer = message;
    world.log(this.name, "offers", sent.id, JSON.stringify(text), behavior);
    try {
      await answer;
    } catch (error) {
      world.log(this.name, sent.id, "is refused:", error.message);
      if (this.#process.alive) this.#observer.refused(message);
      throw error;
    }
    world.log(this.name, sent.id, "is accepted");
    this.#observer.accepted(message);
    this.#known.add(sent.id);
    this.#look();
  }
}
