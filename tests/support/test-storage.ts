import { claimOwner, lockOwner } from "../../lib/outbox/stores/sharing.ts";
import { FakeLocks } from "./fake-locks.ts";

export const quotaError = () => new DOMException("full", "QuotaExceededError");

/** A session storage whose writes a test can delay or fail: `gate` is awaited before each one lands. */
export class TestStorage {
  stored = null;
  writes = [];
  gate = () => {};
  #saving;

  load = () => this.stored;

  save = (record, riders) => {
    this.#saving = { record, riders };
  };

  flush = async () => {
    const { record, riders } = this.#saving;
    await this.gate(record);
    this.stored = record;
    this.writes.push({ record, riders });
  };

  /** Keeps writes from landing until the returned function is called. */
  pause() {
    let resume;
    const paused = new Promise((resolve) => {
      resume = resolve;
    });
    this.gate = () => paused;
    return resume;
  }

  /** What a new process would find. */
  reopened() {
    return Object.assign(new TestStorage(), { stored: JSON.parse(JSON.stringify(this.stored)) });
  }
}

/** One record that several pages share, as JSON under locks. */
export class SharedRecord {
  text = "null";
  #locks = new FakeLocks();
  #listeners = new Map();

  get record() {
    return JSON.parse(this.text);
  }

  /** One page's storage. `kill` is that page dying. */
  sharer(id) {
    const locks = this.#locks.client();
    const owner = lockOwner(locks, id);
    return {
      owner,
      ready: claimOwner(locks, owner, new AbortController().signal),
      load: () => this.record,
      read: async () => this.record,
      save: (record) => {
        if (locks.dead) return;
        this.text = JSON.stringify(record);
        for (const [other, listener] of this.#listeners) if (other !== id) queueMicrotask(listener);
      },
      lock: (fn) => locks.request("record", fn),
      notifyLock: (fn) => locks.request("notify", fn),
      subscribe: (listener) => {
        this.#listeners.set(id, listener);
        return () => this.#listeners.delete(id);
      },
      kill: locks.kill,
    };
  }
}
