import { DatabaseSync } from "node:sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { LIST_PROTOCOL, THREAD_PROTOCOL } from "../../../lib/agent/protocol.ts";
import { openSqlStore } from "../../../lib/agent/sql/store.ts";
import { openCell } from "../../../lib/hosts/edge/cell.ts";
import { cellName } from "../../../lib/hosts/edge/home.ts";
import { driverOf } from "../../../lib/hosts/node/sqlite.ts";
import { offerHeaders } from "../../../lib/statewire/wire/negotiation.ts";
import { describeAgentStore } from "../../support/agent-store-contract.ts";
import { userMessage } from "../../support/agent-thread.ts";
import { attach, gate } from "../statewire-host/peer.ts";

const sqlite = (maxValueChars) => ({ ...driverOf(new DatabaseSync(":memory:")), maxValueChars });

describeAgentStore("SQLite with short rows", () => openSqlStore(sqlite(16)));

test("pieces split no character, and go with their row's next version and with their thread", async () => {
  const sql = sqlite(61);
  const store = await openSqlStore(sql);
  const record = (system) => ({ headSeq: 0, settings: { system } });
  const pieces = () => sql.all("SELECT 1 FROM sidewire_pieces").length;
  for (const commit of [{ thread: { id: "a", record: record("") } }, { remove: "a" }]) {
    await store.commit({ thread: { id: "a", record: record("😀".repeat(200)) } });
    expect([(await store.load("a")).record, pieces() > 1]).toEqual([record("😀".repeat(200)), true]);
    await store.commit(commit);
    expect(pieces()).toBe(0);
  }
});

/** Cells that reach each other in memory, on an agent that never finishes. `post` may hold a notice up. */
function edge(post) {
  const [cells, databases] = [new Map(), new Map()];
  const agent = {
    models: async () => [],
    capabilities: async () => [],
    reply: ({ signal }) => new Promise((resolve) => signal.addEventListener("abort", resolve)),
  };
  const cell = (name) => {
    if (!databases.has(name)) databases.set(name, sqlite());
    if (!cells.has(name))
      cells.set(name, openCell({ name, agent, token: "t", sql: databases.get(name), call, keepAwake() {} }));
    return cells.get(name);
  };
  const call = async (name, path, init) =>
    post(name, () => cell(name).notice(new Request(`https://cell${path}`, init)));
  onTestFinished(() => Promise.all([...cells.values()].map((one) => one.close())));

  const dial = async (id) => {
    const protocol = id === null ? LIST_PROTOCOL : THREAD_PROTOCOL;
    const headers = { ...offerHeaders([protocol]), authorization: "Bearer t" };
    const peer = await attach(cell(cellName(id)).engine(), "c", { headers });
    await vi.waitUntil(() => peer.hello);
    const command = (seq, method, params) =>
      peer.send({ cmd: [{ seq, protocol: protocol.name, method, params: [params] }] });
    return Object.assign(peer, { command });
  };
  const run = async (id) =>
    (await dial(id)).command(1, "run/enqueue", { runId: "r", message: userMessage("Hi"), runAnchorMessageId: null });
  return { dial, run, crash: (id) => cells.delete(cellName(id)) };
}

test("news that arrives after its thread was deleted lists nothing", async () => {
  const [held, released, heard] = [gate(), gate(), gate()];
  const { dial, run } = edge(async (to, deliver) => {
    if (to !== cellName(null)) return deliver();
    held.open();
    await released.promise;
    return deliver().finally(heard.open);
  });
  const list = await dial(null);
  await list.command(1, "thread/create", { threadId: "a" });
  await run("a");
  await held.promise;
  await list.command(2, "thread/delete", { threadId: "a" });
  await expect.poll(() => list.log).toContain("2 result");
  released.open();
  await heard.promise;
  expect((await dial(null)).state.threads).toEqual([]);
});

test("a thread whose cell dies stops showing as running, with nobody attached to it, and a live one goes on", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const { dial, run, crash } = edge((_, deliver) => deliver());
  const list = await dial(null);
  const activities = () => Object.fromEntries(list.state.threads.map(({ id, activity }) => [id, activity]));
  await Promise.all([run("dead"), run("live")]);
  await expect.poll(activities).toEqual({ dead: "running", live: "running" });
  crash("dead");
  await vi.advanceTimersByTimeAsync(30_000);
  await expect.poll(activities).toEqual({ dead: "error", live: "running" });
});
