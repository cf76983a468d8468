import { Cell } from "../../../lib/model/watchable.ts";
import { bootWorker } from "../../../lib/worker/worker.ts";
import { FakeLocks } from "../../support/fake-locks.ts";
import { Disk } from "./indexed-db.ts";
import { openLink, PORT } from "./link.ts";
import { Process } from "./world.ts";

/** A browser stops a worker this long after its last event. */
const IDLE_MS = 30_000;

/** What a browser does for the extension: it starts and stops the worker, and keeps its disk, alarm and ports. */
export class Browser {
  disk = new Disk();
  #world;
  #drivers;
  #locks = new FakeLocks();
  #life;
  #alarm;

  constructor(world, drivers) {
    this.#world = world;
    this.#drivers = drivers;
  }

  get isAtRest() {
    return !this.#life?.process.alive && !this.#alarm;
  }

  killWorker() {
    this.#life?.process.kill();
  }

  /** An event for the worker, which is started if need be. */
  wake() {
    if (!this.#life?.process.alive) this.#life = this.#start();
    this.#life.touch();
    return this.#life;
  }

  /** `runtime.connect` from a page. */
  connect(page, name) {
    const heard = {};
    const events = { open() {}, message: (text) => heard.message(text), close: () => heard.close() };
    const socket = openLink(page, PORT, events, (socket) => {
      const { process, booting } = this.wake();
      const view = booting.then((worker) => worker.connect(name, socket));
      return {
        process,
        message: (text) => void view.then(({ message }) => message(text)),
        close: () => void view.then(({ close }) => close()),
      };
    });
    return {
      postMessage: socket.send,
      disconnect: socket.close,
      onMessage: { addListener: (message) => Object.assign(heard, { message }) },
      onDisconnect: { addListener: (close) => Object.assign(heard, { close }) },
    };
  }

  #start() {
    const world = this.#world;
    const process = new Process(world, "worker");
    world.log("worker", "starts");
    const locks = this.#locks.client();
    process.onDeath(locks.kill);
    let isKeptAwake = false;
    let cancelStop;
    const touch = () => {
      cancelStop?.();
      cancelStop = isKeptAwake ? undefined : process.runtime.after(IDLE_MS, () => process.kill());
    };
    const platform = {
      hasPermission: async () => true,
      keepAwake(on) {
        isKeptAwake = on;
        touch();
      },
      // Like every call to the browser, it takes a moment, and is lost with a worker that dies in it.
      wakeEvery: (ms) => process.runtime.after(1, () => this.#setAlarm(ms)),
      showBadge() {},
      showTarget() {},
      notify: async () => {},
      withdraw() {},
      recorder: { tabs: new Cell([]) },
    };
    const booting = bootWorker({
      runtime: process.runtime,
      indexedDB: this.disk.factory(process),
      locks,
      platform,
      drivers: (store) => this.#drivers(process, store),
      signal: new AbortController().signal,
    });
    return { process, booting, touch };
  }

  #setAlarm(ms) {
    if (ms === this.#alarm?.ms) return;
    this.#world.log("alarm", ms ? `every ${ms / 1000} s` : "off");
    this.#alarm?.cancel();
    const ring = () => {
      this.#world.log("alarm", "rings");
      this.#alarm.cancel = this.#world.after(ms, ring);
      void this.wake().booting.then((worker) => worker.wake());
    };
    this.#alarm = ms === undefined ? undefined : { ms, cancel: this.#world.after(ms, ring) };
  }
}
