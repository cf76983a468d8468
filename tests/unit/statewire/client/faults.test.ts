/** Sessions against the real host engine, under seeded delays, cuts, failed writes and the death of either side. */
import { setMaxListeners } from "node:events";
import { expect, test } from "vitest";
import { Outbox } from "../../../../lib/outbox/outbox.ts";
import { Session } from "../../../../lib/statewire/client/session.ts";
import { HostDocument } from "../../../../lib/statewire/host/document.ts";
import { HostEngine } from "../../../../lib/statewire/host/engine.ts";
import { webSocketTransport } from "../../../../lib/statewire/transports/websocket.ts";
import { DEFAULT_OFFER } from "../../../../lib/statewire/wire/negotiation.ts";
import { FakeRuntime } from "../../../support/fake-runtime.ts";
import { SharedRecord, TestStorage } from "../../../support/test-storage.ts";

const SEEDS = Number(process.env.SEEDS ?? 25);
const STEPS = 60;

/** A host whose log outlives it, and which does not look for duplicates: only the numbering keeps them out. */
function startWorld(runtime) {
  const pause = (ms) => new Promise((resolve) => runtime.after(runtime.random() * ms, resolve));
  const [log, cuts] = [[], new Set()];
  let watermarks = new Map();
  let engine;

  const boot = () => {
    const [document, kept] = [
      new HostDocument({ protocol: "default", main: true, value: { log: [...log] } }),
      watermarks,
    ];
    const say = async (_, id) => {
      if (engine !== mine) return;
      document.draft.log.push(id);
      log.push(id);
      await pause(40);
    };
    const clients = {
      load: (id) => kept.get(id) ?? null,
      save: (records) =>
        void (engine === mine && records.map((record) => kept.set(record.id, structuredClone(record)))),
      prune() {},
    };
    const service = {
      protocols: [DEFAULT_OFFER],
      attach: (attach) => attach.include(document),
      commands: () => ({ say }),
    };
    const mine = new HostEngine(service, { runtime, clients });
    engine = mine;
  };

  /** In order, and late. A cut loses what is on its way to the client, while frames may still land. */
  const dial = (url, _, events) => {
    let isUp = true;
    const pipe = () => {
      let last = Promise.resolve();
      return (deliver) => {
        last = last.then(() => pause(20)).then(deliver);
      };
    };
    const [up, down, dialed] = [pipe(), pipe(), engine];
    const cut = () => {
      if (!cuts.delete(cut)) return;
      isUp = false;
      up(() => connection?.close());
      queueMicrotask(events.close);
    };
    cuts.add(cut);
    const socket = { send: (text) => down(() => isUp && events.message(text)), close: () => down(cut) };
    const connection = engine.connect(new URL(url).searchParams.get("client"), socket);
    down(() => isUp && events.open());
    return { send: (text) => isUp && up(() => dialed === engine && connection.message(text)), close: cut };
  };

  const cutAll = () => {
    for (const cut of [...cuts]) cut();
  };
  boot();
  return {
    log,
    pause,
    cutAll,
    transport: { ...webSocketTransport({ url: "http://host.test", dial }), backoff: { firstMs: 10, maxMs: 50 } },
    restart({ forget }) {
      if (forget) watermarks = new Map();
      cutAll();
      boot();
    },
  };
}

/** Looks a doubtful command up in the snapshot, as the extension does with a message. */
function startClient(runtime, world, storage, maxInFlight) {
  const [end, outbox] = [new AbortController(), new Outbox(storage, runtime)];
  // The fake locks leave a listener for each sharer that has died.
  setMaxListeners(0, end.signal);
  const decide = async ({ id }, { type }, signal) => {
    await world.pause(30);
    signal.throwIfAborted();
    if (type === "result" || session.state.log.includes(id)) return { type: "settle" };
    return { type: type === "unconfirmed" ? "retry" : "hold" };
  };
  const canOvertake = { default: (_, ahead) => ahead.state === "held" };
  const options = { transport: world.transport, runtime, outbox, canOvertake, sender: { maxInFlight, decide } };
  const session = new Session(options, end.signal);
  return { outbox, end, storage };
}

test.each([
  { sharers: 0, maxInFlight: 1 },
  { sharers: 0, maxInFlight: 8 },
  { sharers: 1, maxInFlight: 1 },
  { sharers: 3, maxInFlight: 8 },
])("an accepted command runs once or stays held: %o", async ({ sharers, maxInFlight }) => {
  let [ran, acceptedInAll] = [0, 0];
  for (let seed = 1; seed <= SEEDS; seed++) {
    const runtime = new FakeRuntime(seed);
    const [world, shared, accepted] = [startWorld(runtime), new SharedRecord(), []];
    let isFaulty = true;
    const open = (previous) => {
      if (sharers) return startClient(runtime, world, shared.sharer(runtime.uuid()), maxInFlight);
      const storage = previous?.storage.reopened() ?? new TestStorage();
      const client = startClient(runtime, world, storage, maxInFlight);
      storage.gate = async () => {
        await world.pause(10);
        if (client.end.signal.aborted || (isFaulty && runtime.random() < 0.05)) throw new Error("not written");
      };
      return client;
    };
    const clients = Array.from({ length: sharers || 1 }, () => open());

    for (let step = 0; step < STEPS; step++) {
      const [roll, which] = [runtime.random(), Math.floor(runtime.random() * clients.length)];
      const { outbox, end, storage } = clients[which];
      if (roll < 0.75) {
        const enqueued = outbox.enqueue({
          id: `m${step}`,
          protocol: "default",
          command: { method: "say", params: [`m${step}`] },
        });
        enqueued.then((id) => accepted.push(id)).catch(() => {});
      } else if (roll < 0.85) world.cutAll();
      else if (roll < 0.92) world.restart({ forget: runtime.random() < 0.5 });
      else {
        storage.kill?.();
        end.abort();
        clients[which] = open(clients[which]);
      }
      await runtime.advance(runtime.random() * 120);
    }
    isFaulty = false;
    await runtime.advance(20_000);

    const { entries } = clients[0].outbox;
    const held = entries.map(({ id }) => id);
    expect(
      entries.filter(({ state }) => state !== "held"),
      `stuck, seed ${seed}`,
    ).toEqual([]);
    expect(world.log, `doubled, seed ${seed}`).toEqual([...new Set(world.log)]);
    expect(
      accepted.filter((id) => !world.log.includes(id) && !held.includes(id)),
      `lost, seed ${seed}`,
    ).toEqual([]);
    expect(
      world.log.filter((id) => accepted.includes(id)),
      `reordered, seed ${seed}`,
    ).toEqual(accepted.filter((id) => world.log.includes(id)));
    for (const { end } of clients) end.abort();
    ran += world.log.length;
    acceptedInAll += accepted.length;
  }
  expect(ran).toBeGreaterThan(acceptedInAll * 0.7);
});
