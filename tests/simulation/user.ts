import { ProblemError } from "../../lib/model/problem.ts";
import { Page, SAME_WORDS } from "./page.ts";

const MAX_PAGES = 2;

/** Somebody who acts only on what a page shows, and does not wait for answers. */
export class User {
  pages = [];
  keys = [];
  #scene;
  #opened = 0;
  #typed = 0;

  constructor(scene) {
    this.#scene = scene;
  }

  act() {
    const { world } = this.#scene;
    const page = world.pick(this.pages) ?? this.open();
    const roll = world.random();
    if (roll < 0.5) this.send(page);
    else if (roll < 0.72) this.#useOutbox(page);
    else if (roll < 0.8) this.stopOrContinue(page);
    else if (roll < 0.9 && this.pages.length < MAX_PAGES) this.open();
    else this.close(page);
  }

  open(key = this.#scene.world.pick(this.keys)) {
    const page = new Page(this.#scene, `page${++this.#opened}`, key);
    this.#scene.world.log(page.name, "opens", key ?? "");
    this.pages.push(page);
    return page;
  }

  close(page) {
    this.pages = this.pages.filter((other) => other !== page);
    page.close();
  }

  closeAll() {
    for (const page of this.pages) this.close(page);
  }

  /** Types the server's present token into the options page. */
  saveConnection(page, id, unsent) {
    const { world, host, observer } = this.#scene;
    if (unsent === "hold") observer.mayHold("connection-changed", "outcome-unknown");
    world.log(page.name, "saves the connection", unsent ?? "");
    return page.app.call("connection/save", { ...host.connection(), id, unsent });
  }

  change(page, verb, { id, thread }) {
    const { world, observer } = this.#scene;
    const text = verb === "edit" ? `edit ${++this.#typed}` : undefined;
    world.log(page.name, verb, id, text ?? "");
    const confirm = observer.asked(verb, id, text);
    return this.attempt(page, page.app.call(`outbox/${verb}`, { thread, id, text }).then(confirm));
  }

  stopOrContinue(page) {
    const { world, observer } = this.#scene;
    const [run] = page.view.runs;
    if (!run) return undefined;
    const method = run.status === "running" ? "run/stop" : "run/continue";
    if (method === "run/continue") observer.continued();
    world.log(page.name, method);
    const { runId, epoch } = run;
    return this.attempt(page, page.thread.offer(method, method === "run/stop" ? { runId, epoch } : { runId }));
  }

  /** A problem is something to read. Any other failure is a bug. */
  attempt(page, action) {
    return action.catch((error) => {
      if (!(error instanceof ProblemError)) throw error;
      this.#scene.world.log(page.name, "is told", error.message);
    });
  }

  send(page) {
    const { world, host } = this.#scene;
    const { draft } = page;
    if (host.setup && !draft.state.get().setup.folder) void this.attempt(page, draft.choose(host.setup));
    void this.attempt(page, draft.type(world.chance(0.3) ? SAME_WORDS : `message ${++this.#typed}`));
    void this.attempt(page, draft.send(world.chance(0.1) ? "steer" : "queue"));
  }

  #useOutbox(page) {
    const { world } = this.#scene;
    const item = world.pick(page.app.get().outbox);
    if (!item) return this.send(page);
    const verbs = item.state === "held" ? ["release", "release", "edit", "remove"] : ["hold", "hold", "edit", "remove"];
    void this.change(page, world.pick(verbs), item);
  }
}
