import { expect, it } from "vitest";
import { THREAD_PROTOCOL } from "../../../lib/agent/protocol.ts";
import { ThreadHost } from "../../../lib/agent/thread-host.ts";
import { openSqliteStore } from "../../../lib/hosts/node/sqlite.ts";
import { offerHeaders } from "../../../lib/statewire/wire/negotiation.ts";
import { manualAgent, userMessage } from "../../support/agent-thread.ts";
import { drain, FakeRuntime } from "../../support/fake-runtime.ts";

/** A host whose one client has sent a message and left. */
async function leftRunning(options = {}) {
  const [runtime, agent, store] = [new FakeRuntime(), manualAgent(), await openSqliteStore(":memory:")];
  const host = new ThreadHost({ store, agent, runtime, idleMs: 1000, ...options });
  const engine = host.thread("t");
  const connection = engine.connect("c", { send() {}, close() {} });
  const params = [{ runId: "r", message: userMessage("a"), runAnchorMessageId: null }];
  connection.message(
    JSON.stringify({ headers: offerHeaders([THREAD_PROTOCOL]), cmd: [{ seq: 1, method: "run/send", params }] }),
  );
  await drain();
  connection.close();
  return { host, engine, agent, runtime, store };
}

it("keeps a running thread loaded with nobody attached, and unloads it once idle", async () => {
  const { engine, agent, runtime } = await leftRunning();
  await runtime.advance(10_000);
  expect([engine.isDisposed, agent.turn.signal.aborted]).toEqual([false, false]);
  agent.turn.end();
  await runtime.advance(1000);
  expect([engine.isDisposed, runtime.pendingTimers]).toEqual([true, 0]);
});

it("writes nothing more once abandoned", async () => {
  const { host, agent, runtime, store } = await leftRunning();
  agent.turn.write("text", "late");
  await Promise.all([host.abandon(), store.commit({ remove: "t" })]);
  await runtime.advance(1000);
  expect([await store.list(), await store.messages("t", 1, 9), agent.turn.signal.aborted]).toEqual([[], [], true]);
});

it("tells a list that lives in another host", async () => {
  const store = await openSqliteStore(":memory:");
  const list = new ThreadHost({ store, agent: manualAgent(), onDelete: async () => {} });
  const { agent } = await leftRunning({ onListed: (row) => list.follow(row) });
  expect(await store.list()).toMatchObject([{ id: "t", title: "a", activity: "running" }]);
  await drain(agent.turn.end());
  expect((await store.list())[0].activity).toBeUndefined();
});

it("restores a transcript as a thread that can go on", async () => {
  const store = await openSqliteStore(":memory:");
  const reply = {
    id: "b",
    parentId: "a",
    seq: 2,
    role: "assistant",
    parts: [{ type: "text", text: "B", state: "streaming" }],
  };
  const messages = [{ ...userMessage("a"), parentId: null, seq: 1 }, reply];
  await new ThreadHost({ store, agent: manualAgent() }).restore("t", { title: "Old", settings: {}, messages });
  expect([await store.list(), await store.load("t"), await store.messages("t", 2, 2)]).toMatchObject([
    [{ title: "Old" }],
    { record: { headSeq: 2 } },
    [{ status: "completed", parts: [{ state: "done" }] }],
  ]);
});
