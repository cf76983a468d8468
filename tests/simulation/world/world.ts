import { seededRandom } from "../../support/fake-runtime.ts";

/** The promise was broken. `rule` names the part of it. */
export class Violation extends Error {
  constructor(rule, detail) {
    super(`${rule}: ${detail}`);
    this.rule = rule;
  }
}

/** A history that takes more events than this is going round in circles. */
const MAX_EVENTS = 200_000;

/** From inside a promise job, the next tick comes once every other job has run. */
const settle = () => new Promise((resolve) => process.nextTick(resolve));

/** The clock and the dice of one history. Everything that happens is an event on this one queue. */
export class World {
  elapsed = 0;
  /** How often each kind of fault struck. */
  fired = {};
  /** The first thing that went wrong. */
  failure;
  /** The chance of each kind of fault, where it can strike. */
  rates = {};
  lines;
  #epoch = Date.UTC(2027, 0, 1);
  /** Latest first. */
  #events = [];
  #count = 0;
  #ids = 0;

  constructor(seed, { trace }) {
    this.random = seededRandom(Math.imul(seed, 0x9e3779b1));
    this.lines = trace ? [] : undefined;
  }

  now = () => this.#epoch + this.elapsed;
  uuid = () => `id${++this.#ids}`;
  chance = (probability) => this.random() < probability;
  between = (low, high) => low + Math.floor(this.random() * (high - low + 1));
  pick = (choices) => choices[this.between(0, choices.length - 1)];
  /** Up to `maxMs`, with every order of magnitude as likely as the next. */
  spread = (maxMs) => Math.floor(maxMs ** this.random());

  after = (ms, run) => {
    const event = { at: this.elapsed + Math.max(0, ms), run };
    const events = this.#events;
    events.splice(events.findLastIndex(({ at }) => at > event.at) + 1, 0, event);
    return () => {
      const index = events.lastIndexOf(event);
      if (index >= 0) events.splice(index, 1);
    };
  };

  log(who, ...words) {
    const show = (word) => (typeof word === "string" ? word : JSON.stringify(word));
    this.lines?.push(`${(this.elapsed / 1000).toFixed(3).padStart(8)} ${who.padEnd(8)} ${words.map(show).join(" ")}`);
  }

  /** Whether that kind of fault strikes here. */
  strikes(kind) {
    return kind in this.rates && this.chance(this.rates[kind]) && this.fire(kind);
  }

  fire(kind) {
    this.fired[kind] = (this.fired[kind] ?? 0) + 1;
    this.log("FAULT", kind);
    return true;
  }

  jump(ms) {
    this.#epoch += ms;
  }

  /** Ends the history after this event. It does not throw, since the product would catch that. */
  fail(rule, detail) {
    if (this.failure) return;
    this.failure = new Violation(rule, detail);
    this.log("BROKEN", this.failure.message);
  }

  /** Runs events until `done` says so or `limitMs` have passed, and tells which. */
  async run(limitMs, done = () => false) {
    const end = this.elapsed + limitMs;
    await undefined;
    for (;;) {
      await settle();
      if (++this.#count > MAX_EVENTS) this.fail("stuck", "the events never end");
      if (this.failure) throw this.failure;
      if (done()) return true;
      if (!(this.#events.at(-1)?.at <= end)) break;
      const { at, run } = this.#events.pop();
      this.elapsed = at;
      run();
    }
    this.elapsed = end;
    return false;
  }

  /** Runs until `promise` has settled, which it must. */
  async finish(what, promise) {
    let settled = false;
    void Promise.allSettled([promise]).then(() => {
      settled = true;
    });
    if (!(await this.run(120_000, () => settled))) throw new Violation("stuck", `${what} was never answered`);
    return promise;
  }
}

/** A worker, page or server. Once killed it hears nothing and does nothing: none of its code gets to clean up. */
export class Process {
  alive = true;
  #remains = new Set();

  constructor(world, name) {
    this.world = world;
    this.name = name;
    const after = (ms, run) => world.after(ms, () => this.alive && run());
    this.runtime = { now: world.now, random: world.random, uuid: world.uuid, after };
  }

  /** For what the system does on its behalf, such as closing its sockets. */
  onDeath(cleanUp) {
    this.#remains.add(cleanUp);
  }

  kill() {
    if (!this.alive) return;
    this.alive = false;
    this.world.log(this.name, "ends");
    for (const cleanUp of this.#remains) cleanUp();
  }
}
