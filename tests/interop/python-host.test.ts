import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { THREAD_PROTOCOL } from "../../lib/agent/protocol.ts";
import { StatewireClient, StatewireHttp, StatewireWebsocket } from "../../lib/exports/statewire.ts";
import { DATES, startPythonHost } from "../support/python.ts";
import { watch } from "../support/scripted-transport.ts";
import { TestStorage } from "../support/test-storage.ts";
import { say, textsIn } from "./messages.ts";

const TRANSPORTS = {
  WebSocket: (options) => StatewireWebsocket({ ...options, webSocket: WebSocket }),
  HTTP: StatewireHttp,
};
const REPLY = "Opening0x\n\ngo 🚀\n\nClosing0x";

describe.each(DATES)("our client against upstream's Python host of %s", (date) => {
  let host;
  beforeAll(async () => {
    host = await startPythonHost({ date });
  });
  afterAll(() => host?.dispose());

  describe.each(Object.keys(TRANSPORTS))("over %s", (name) => {
    function connect(path, { headers = { Authorization: `Bearer ${host.token}` }, sessionStore, ...options } = {}) {
      const transport = TRANSPORTS[name]({ url: host.root + path, headers, sessionStore });
      const client = new StatewireClient({ transport, ...options });
      onTestFinished(() => client.dispose());
      return client;
    }
    const counter = (options) => connect(`/counter/${crypto.randomUUID()}`, options);
    const thread = () => connect(`/threads/${crypto.randomUUID()}`, { offers: [THREAD_PROTOCOL] });
    const texts = (client) => textsIn(client.documents.mounted.values());
    const restart = async () => {
      await host.stop("SIGKILL");
      await host.start();
    };

    test("commands are answered, and text is appended by code points", async () => {
      const client = counter();
      expect(await client.commands.increment(2)).toBe(2);
      await client.commands.write("a😀", 3);
      expect(client.state).toEqual({ count: 2, text: "a😀a😀a😀" });
      await expect(client.commands.increment(-1)).rejects.toMatchObject({
        failure: { fate: "rejected", code: "negative", payload: { by: -1 } },
      });
      await expect(client.commands.absent()).rejects.toMatchObject({ failure: { code: "unknown-command" } });
      await client.commands.write("\ud83d");
      expect(client.state.text).toBe("a😀a😀a😀\ufffd");
    });

    test("a refused token is refreshed once, and an unknown protocol is final", async () => {
      const headers = ({ staleAuth }) => ({ Authorization: `Bearer ${staleAuth ? host.token : "stale"}` });
      expect(await counter({ headers }).commands.increment()).toBe(1);
      const [refused, foreign] = [counter({ headers: {} }), counter({ offers: [THREAD_PROTOCOL] })];
      await expect.poll(() => refused.connection).toMatchObject({ status: "stopped", reason: "unauthorized" });
      await expect
        .poll(() => foreign.connection)
        .toMatchObject({ reason: "protocol-error", code: "unsupported-protocol" });
    });

    test("every command runs once and in order, however often the connection is cut", async () => {
      const client = counter();
      const results = [];
      for (let round = 0; round < 20; round++) {
        const batch = Array.from({ length: 30 }, () => client.commands.increment());
        results.push(...batch);
        // Cut with this batch's verdicts on their way, or before it has left.
        await (round % 2 ? batch[0] : results.at(-31));
        client.connection.reconnect();
      }
      expect(await Promise.all(results)).toEqual(results.map((_, i) => i + 1));
      await expect.poll(() => client.state.count).toBe(600);
    });

    test("a new client on the same storage fetches the verdict that the old one missed", async () => {
      const [path, storage] = [`/counter/${crypto.randomUUID()}`, new TestStorage()];
      const first = connect(path, { sessionStore: storage });
      await expect.poll(() => first.connection.status).toBe("connected");
      watch(first.commands.write("x", 1));
      await expect.poll(() => first.state.text).toBe("x");
      first.dispose();
      const beforeVerdict = Object.assign(new TestStorage(), { stored: storage.writes[0].record });
      const updates = [];
      const second = connect(path, { sessionStore: beforeVerdict, onCommandChange: (update) => updates.push(update) });
      await expect.poll(() => updates.at(-1)).toMatchObject({ status: "settled", seq: 1 });
      expect([updates.at(-1).failure, second.state.text]).toEqual([undefined, "x"]);
    });

    test("after a restart, what waited is renumbered and what was running is lost, not run again", async () => {
      const [waiting, running, first] = [counter(), counter(), counter()];
      await Promise.all([waiting.commands.increment(), running.commands.increment()]);
      // Appending nothing keeps the handler running without a flood of packets.
      const cut = [running, first].map((client) => watch(client.commands.write("", 10 ** 9)));
      await expect.poll(() => [running, first].every((client) => client.state && client.isBusy)).toBe(true);
      await host.stop("SIGKILL");
      await expect.poll(() => waiting.connection.degraded).toBe(true);
      const offline = waiting.commands.increment(5);
      await host.start();
      expect(await offline).toBe(5);
      await expect
        .poll(() => cut.map(({ now }) => now))
        .toEqual(Array(2).fill({ fate: "lost", cause: "session-lost" }));
      expect(await Promise.all([running.commands.increment(), first.commands.increment()])).toEqual([1, 1]);
    });

    test("a thread streams through a reconnect, and its finished messages keep their identity", async () => {
      const client = thread();
      await client.commands["run/enqueue"](say("u1", "bench id=1 tokens=60 rate=60"));
      await expect.poll(() => texts(client)[1]).toContain("Opening1x");
      const question = () => [...client.documents.mounted.values()].find(({ key }) => key?.[2] === "u1").value;
      const before = question();
      const queued = client.commands["run/enqueue"](say("u2", "two", "u1"));
      client.connection.reconnect();
      await queued;
      await expect.poll(() => texts(client).slice(1)).toEqual([expect.stringMatching(/Closing1x$/), "two", REPLY]);
      expect(question()).toBe(before);
    });

    test("a window is moved by context or by its lane, as the date has it", async () => {
      const client = thread();
      await client.commands["run/enqueue"](say("u1", "one"));
      await expect.poll(() => texts(client)).toEqual(["one", REPLY]);
      const interest = [{ ns: "main", before: 1 }];
      if (date === "2026-09-30") client.setContext("harness-sdk", { interest, values: {} });
      else await client.invoke("harness-sdk/interest", "set", [interest]);
      await expect.poll(() => texts(client)).toEqual([REPLY]);
    });

    test("a thread is usable after its host has lost everything", async () => {
      const client = thread();
      await client.commands["run/enqueue"](say("u1", "one"));
      await restart();
      await expect.poll(() => texts(client)).toEqual([]);
      await client.commands["run/enqueue"](say("u2", "two"));
      await expect.poll(() => texts(client)).toEqual(["two", REPLY]);
    });
  });
});
