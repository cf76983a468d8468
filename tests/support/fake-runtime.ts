/** A seeded generator of numbers in [0, 1) (mulberry32). */
export function seededRandom(seed) {
  let state = seed >>> 0;
  return () => {
    state = (state + 0x6d2b79f5) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Lets every promise that is ready run. */
export const drain = () => new Promise((resolve) => setImmediate(resolve));

/** A `Runtime` whose time moves only when told to. */
export class FakeRuntime {
  #elapsed = 0;
  #epoch = Date.UTC(2027, 0, 1);
  #timers = [];
  #ids = 0;

  constructor(seed = 1) {
    this.random = seededRandom(seed);
  }

  now = () => this.#epoch + this.#elapsed;

  uuid = () => {
    const chance = Math.floor(this.random() * 2 ** 32).toString(16);
    return `${chance.padStart(8, "0")}-0000-4000-8000-${String(++this.#ids).padStart(12, "0")}`;
  };

  after = (ms, callback) => {
    const timer = { at: this.#elapsed + Math.max(0, ms), callback };
    this.#timers.splice(this.#timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer);
    return () => {
      const index = this.#timers.indexOf(timer);
      if (index >= 0) this.#timers.splice(index, 1);
    };
  };

  get pendingTimers() {
    return this.#timers.length;
  }

  /** Moves the wall clock alone, as when a laptop wakes or the user sets the time. */
  jump(ms) {
    this.#epoch += ms;
  }

  /** Runs the timers due within `ms`, in order, and lets promises settle around each. */
  async advance(ms = 0) {
    const end = this.#elapsed + ms;
    for (await drain(); this.#timers[0]?.at <= end; await drain()) {
      const timer = this.#timers.shift();
      this.#elapsed = timer.at;
      timer.callback();
    }
    this.#elapsed = end;
  }
}
