import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "../support/process.ts";

const DELAY_CHANCE = 0.05;
const MAX_DELAY_MS = 80;
const MAX_SILENCE_MS = 1500;

/** What can happen to the next bytes that pass. Each ends the connection, as any loss in TCP must. */
const BREAKS = {
  /** They never arrive. */
  dropped: async () => {},
  /** Only some arrive. */
  torn: (data, to, random) => write(to, data.subarray(0, Math.floor(random() * data.length))),
  /** They arrive, and nothing answers. */
  unanswered: (data, to) => write(to, data),
  /** This direction falls silent while the other goes on. */
  silenced: (_data, _to, random) => sleep(random() * MAX_SILENCE_MS),
  /** They arrive after their sender has seen the connection end. */
  async late(data, to, random, from) {
    from.removeAllListeners("close").destroy();
    await sleep(random() * MAX_SILENCE_MS);
    await write(to, data);
  },
};

const write = (socket, data) => new Promise((resolve) => socket.write(data, resolve));

/** A loopback proxy to a loopback port that delays bytes at random, and breaks a connection when armed. */
export async function startFaultyProxy(target, random) {
  const sockets = new Set();
  let armed;

  function relay(from, to, direction) {
    sockets.add(from);
    from.setNoDelay().on("error", () => {});
    from.on("close", () => to.destroy());
    from.on("data", async (data) => {
      from.pause();
      if (armed?.direction === direction) {
        const { name, onBreak } = armed;
        armed = undefined;
        onBreak(name);
        await BREAKS[name](data, to, random, from);
        to.end();
        from.destroy();
        return;
      }
      if (random() < DELAY_CHANCE) await sleep(random() * MAX_DELAY_MS);
      to.write(data);
      from.resume();
    });
  }

  const server = createServer((client) => {
    const upstream = connect(target, "127.0.0.1");
    relay(client, upstream, "up");
    relay(upstream, client, "down");
  });
  return {
    port: await listen(server),
    /** Picks a break and a direction for the next bytes. */
    arm(onBreak) {
      const names = Object.keys(BREAKS);
      armed = { name: names[Math.floor(random() * names.length)], direction: random() < 0.5 ? "up" : "down", onBreak };
    },
    async stop() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), "close");
    },
  };
}
