import { drain } from "./fake-runtime.ts";

/** A transport whose host is the test, for the faults and orderings that no real host gives on demand. */
export class ScriptedTransport {
  attaches = [];

  attach = (request, events, signal) => {
    const attach = { request, events, signal, frames: [], pings: 0 };
    this.attaches.push(attach);
    return { send: (text) => void attach.frames.push(JSON.parse(text)), ping: () => attach.pings++ };
  };

  get last() {
    return this.attaches.at(-1);
  }

  /** The statements of the latest attach since the last call, each as `seq:method`. */
  sent() {
    return this.last.frames.splice(0).flatMap(({ cmd = [] }) => cmd.map(({ seq, method }) => `${seq}:${method}`));
  }

  async packet(packet) {
    await drain();
    this.last.events.packet(JSON.stringify(packet));
    await drain();
  }

  hello({ seq = 0, value = { count: 0 }, version = "2026-09-30", record, lanes = [], ops = [], ...rest } = {}) {
    return this.packet({
      syn: { version, protocols: [{ name: "default", version, seq, record }, ...lanes] },
      ops: [{ op: "mount", protocol: "default", main: true, value }, ...ops],
      ...rest,
    });
  }

  answer(seq, type, more = {}) {
    return this.packet({ cmd: [{ protocol: "default", seq, type, ...more }] });
  }

  refuse(seq, retry) {
    return this.packet({ syn: { protocols: [{ name: "default", seq }], retry } });
  }

  async drop(error) {
    await drain();
    this.last.events.dropped(error);
    await drain();
  }
}

/** Lets a test read a promise's state: `pending`, `{ result }` or the failure. */
export function watch(promise) {
  const seen = { now: "pending" };
  promise.then(
    (result) => Object.assign(seen, { now: { result } }),
    (error) => Object.assign(seen, { now: error.failure ?? error }),
  );
  return seen;
}
