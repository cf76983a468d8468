/** Our Node host, which stores everything, beside upstream's Python host, which stores nothing. One model serves both. */
import { spawn } from "node:child_process";
import { DEFAULT_OFFER } from "../../../lib/statewire/wire/negotiation.ts";
import { startModelServer } from "../../support/model-server.ts";
import { end, printed, ROOT } from "../../support/process.ts";
import { startPythonHost } from "../../support/python.ts";
import { now, sleep, timed } from "../clock.ts";
import { atLeast, atMost, measure, median, printTable, quantile } from "../report.ts";
import { scoped } from "../scope.ts";
import { markdown, marker, tokensOf } from "../text.ts";
import { startBuiltHost } from "./built.ts";
import { Peer } from "./peer.ts";
import { BenchThread } from "./thread.ts";
import { cpuSecondsFor, quiet, residentMegabytes } from "./usage.ts";

const REPLY = tokensOf(markdown(7900));
const FRAME_COMMANDS = 100;

async function attachMany(thread, count) {
  const peers = [];
  while (peers.length < count) peers.push(...(await Promise.all(Array.from({ length: 20 }, () => thread.attach()))));
  return peers;
}

/** Each takes a new thread of that many messages, and the host's process id. */
const THREAD_SCENES = [
  [
    0,
    async (thread) => ({
      firstToken: await median(101, async () => {
        await sleep(10);
        const token = marker();
        const [seen, start] = [thread.peer.sees(token), now()];
        await thread.exchange((turn) => turn.text(token) && seen);
        return (await seen) - start;
      }),
    }),
  ],
  [
    50,
    async (thread, pid) => {
      const { peer } = thread;
      const before = peer.bytes;
      const replyCpu = await cpuSecondsFor(pid, () => thread.stream(REPLY, 200, [peer]));
      return { replyCpu, replyKilobytes: (peer.bytes - before) / 1000 };
    },
  ],
  [
    0,
    async (thread, pid) => {
      const peers = await attachMany(thread, 100);
      return { fanOutCpu: await cpuSecondsFor(pid, () => thread.stream(REPLY.slice(0, 250), 50, peers)) };
    },
  ],
  [
    2000,
    async (thread) => ({
      hello: await median(51, async () => {
        await sleep(10);
        return timed(() => thread.attach());
      }),
    }),
  ],
  [
    0,
    async (thread, pid) => {
      const peers = await attachMany(thread, 1000);
      const tokens = Array.from({ length: 250 }, (_, index) => `^${String(index).padStart(3, "0")}`);
      const [sentAt, lags] = [[], []];
      for (const peer of peers) {
        let count = 0;
        peer.onPacket = (bytes) => {
          const at = bytes.lastIndexOf("^") + 1;
          const newest = at > 0 ? Number(bytes.toString("latin1", at, at + 3)) : -1;
          while (count <= newest) lags.push(now() - sentAt[count++]);
        };
      }
      await thread.stream(tokens, 50, peers, () => sentAt.push(now()));
      return { lag: quantile(lags, 0.99), resident: residentMegabytes(pid) };
    },
  ],
];

async function plainDocument(url, token) {
  const peer = await Peer.attach(url, token, DEFAULT_OFFER);
  const perSecond = async (count, work) => (count * 1000) / (await median(5, () => timed(work)));
  const inTurn = async (times, commands) => {
    for (let done = 0; done < times; done++) await peer.call(...commands);
  };
  const frame = Array(FRAME_COMMANDS).fill(["increment"]);
  const figures = {
    singly: await perSecond(2000, () => inTurn(2000, [["increment"]])),
    pipelined: await perSecond(100 * FRAME_COMMANDS, () => Promise.all([inTurn(50, frame), inTurn(50, frame)])),
    // The Python host drops a client that one longer command leaves 256 packets behind.
    appends: await perSecond(10_000, () => inTurn(50, [["write", "go 🚀", 200]])),
  };
  peer.close();
  return figures;
}

const column = (startHost, counterUrl) => () =>
  scoped(async (defer) => {
    const model = await startModelServer();
    defer(model.stop);
    const host = await startHost({ model });
    defer(host.dispose);
    const figures = await plainDocument(await counterUrl(host, defer), host.token);
    for (const [length, scene] of THREAD_SCENES) {
      const thread = await BenchThread.open(host, model, length);
      await quiet(host.pid());
      Object.assign(figures, await scene(thread, host.pid()));
      thread.close();
    }
    return figures;
  });

async function startCounter(_host, defer) {
  const child = spawn(process.execPath, ["tests/bench/host/counter.ts"], { cwd: ROOT });
  defer(() => end(child));
  return (await printed(child, /http\S+(?=\s)/))[0];
}

export async function run(filter) {
  const results = await measure(
    {
      Python: column(startPythonHost, ({ root }) => `${root}/counter/bench`),
      Node: column(startBuiltHost, startCounter),
    },
    filter,
  );
  const less = (key, label, times) => [key, label, atMost(results.Python?.[key] / times, `${times}x less`)];
  const more = (key, label, times) => [key, label, atLeast(results.Python?.[key] * times, `${times}x`)];
  const rows = [
    less("firstToken", "Send to first token p50, ms", 2),
    less("replyKilobytes", "An 8 KB reply, KB to one attach", 30),
    less("replyCpu", "CPU for that reply after 50 messages, s", 3),
    less("fanOutCpu", "CPU for 250 tokens to 100 attaches, s", 3),
    less("lag", "1,000 attaches at 50 tokens/s: lag p99, ms", 20),
    less("resident", "1,000 attaches: RSS, MB", 2),
    less("hello", "Attach to hello, 2,000 messages, ms", 2),
    more("singly", "Plain document: commands singly, per s", 2),
    more("pipelined", "Commands pipelined, per s", 5),
    more("appends", "Appends, per s", 5),
  ];
  printTable("Host", results, rows, /Node/);
}
