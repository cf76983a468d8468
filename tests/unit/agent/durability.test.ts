import { expect, it } from "vitest";
import { openSqliteStore } from "../../../lib/hosts/node/sqlite.ts";
import { ProblemError } from "../../../lib/model/problem.ts";
import { manualAgent, openThread, userMessage } from "../../support/agent-thread.ts";
import { drain } from "../../support/fake-runtime.ts";

/** A real store that logs what it is asked, and can be full. */
async function watchedStore() {
  const real = await openSqliteStore(":memory:");
  const store = {
    ...real,
    full: false,
    commits: [],
    rowsRead: 0,
    async messages(...range) {
      const rows = await real.messages(...range);
      store.rowsRead += rows.length;
      return rows;
    },
    async commit(commit) {
      if (store.full) throw new ProblemError("storage-full");
      store.commits.push(commit);
      await real.commit(commit);
    },
  };
  return store;
}

it("commits a message with its watermark, once, before the agent hears of it", async () => {
  const store = await watchedStore();
  const agent = manualAgent();
  const seen = [];
  const reply = (turn) => seen.push(structuredClone(store.commits)) && agent.reply(turn);
  const { call } = await openThread({ ...agent, reply }, { store });
  const watermarks = [{ threadId: "t", clientId: "c", seq: 1 }];
  await call("run/send", { message: userMessage("a"), runAnchorMessageId: null }, watermarks);
  expect(seen).toMatchObject([
    [{ watermarks, thread: { listed: {}, record: { headSeq: 2 }, messages: [{ id: "a" }, {}] } }],
  ]);
});

it("after a crash keeps the reply as far as it got, waits for Continue, and knows its ids", async () => {
  const store = await watchedStore();
  const agent = manualAgent();
  const before = await openThread(agent, { store });
  for (const id of ["a", "b"]) await before.send(id);
  for (const [type, text] of [
    ["reasoning", "hm"],
    ["text", "one "],
    ["text", "two"],
  ]) {
    agent.turn.write(type, text);
    await before.runtime.advance(100);
  }
  expect(store.commits.at(-1)).toEqual({ thread: { id: "t", chunks: [{ part: 1, type: "text", text: "two" }] } });

  const next = manualAgent();
  const after = await openThread(next, { store });
  expect(after.state()).toMatchObject({
    head: {
      status: "interrupted",
      parts: [
        { text: "hm", state: "done" },
        { text: "one two", state: "done" },
      ],
    },
    run: { status: "error", error: { code: "interrupted" }, queue: [{ id: "b" }] },
  });
  expect(after.listing.row("t").activity).toBe("error");
  await expect(after.send("a")).rejects.toMatchObject({ reason: "duplicate-id" });
  await after.send("b");
  expect(after.queues()).toEqual([[], ["b"]]);
  expect(next.turns).toEqual([]);
});

it("keeps an approval across a restart", async () => {
  const agent = manualAgent();
  const before = await openThread(agent);
  await before.send("a");
  await drain(agent.turn.end([{ id: "q", type: "tool-approval", toolCallId: "c" }]));
  const after = await openThread(agent, { store: before.store });
  await after.call("run/input", { requestId: "q", response: { decision: "approve" } });
  expect(agent.turn.answers).toMatchObject([{ id: "q", response: { decision: "approve" } }]);
});

it("takes no message that it cannot store, and halts a reply that it cannot", async () => {
  const store = await watchedStore();
  const agent = manualAgent();
  const { send, state, runtime, queues, call } = await openThread(agent, { store });
  await send("a");
  store.full = true;
  await expect(send("b")).rejects.toMatchObject({ problem: { code: "storage-full" } });
  expect(queues()).toEqual([[], []]);
  agent.turn.write("text", "half");
  await runtime.advance(100);
  expect(state().run).toMatchObject({ status: "error", error: { code: "storage-full" } });
  expect(agent.turn.signal.aborted).toBe(true);

  store.full = false;
  await call("run/continue");
  expect(await store.messages("t", 2, 3)).toMatchObject([
    { status: "failed", parts: [{ text: "half" }] },
    { parts: [] },
  ]);
});

it("reads and writes no more of a thread of 20,000 messages than it uses", async () => {
  const store = await watchedStore();
  const messages = Array.from({ length: 20_000 }, (_, index) => ({
    ...userMessage(`m${index + 1}`),
    seq: index + 1,
    parentId: index ? `m${index}` : null,
  }));
  await store.commit({ thread: { id: "t", record: { headSeq: 20_000, settings: {} }, messages } });
  const { thread, send } = await openThread(manualAgent(), { store });
  await thread.transcript.stretch(20_000, 50, 0);
  await send("new", { runAnchorMessageId: "m1" });
  expect(store.rowsRead).toBe(50);
  expect(store.commits.at(-1).thread.messages).toHaveLength(2);
});

it("fails the run, and stores nothing, of a change that no client could be sent", async () => {
  const agent = manualAgent();
  const { send, state, store } = await openThread(agent);
  await send("a");
  await agent.turn.revise((reply) => ({ ...reply, metadata: { count: 1e21 } }));
  expect(state().run.status).toBe("error");
  expect([state().head.metadata, (await store.messages("t", 2, 2))[0].metadata]).toEqual([undefined, undefined]);
});
