import { wrap } from "idb";
import { expect, onTestFinished, test, vi } from "vitest";
import { waitingMessages } from "../../../lib/model/run.ts";
import { Outbox } from "../../../lib/outbox/outbox.ts";
import { statewireDriver } from "../../../lib/worker/backends/statewire/driver.ts";
import { HarnessSender } from "../../../lib/worker/backends/statewire/sender.ts";
import { editEntry } from "../../../lib/worker/threads/entries.ts";
import { Rows } from "../../../lib/worker/threads/rows.ts";
import { userMessage } from "../../support/agent-thread.ts";
import { profile } from "../../support/store.ts";
import { browser, HOST, until } from "../../support/worker.ts";

/** Has `method` of an object store fail, `times` times, where `applies` says so of the store's name and arguments. */
function failing(method, applies, times = 1) {
  const real = IDBObjectStore.prototype[method];
  let left = times;
  const spy = vi.spyOn(IDBObjectStore.prototype, method).mockImplementation(function (...args) {
    if (applies(this.name, ...args) && left-- > 0) throw new DOMException("the disk failed", "UnknownError");
    return real.apply(this, args);
  });
  onTestFinished(() => spy.mockRestore());
  return { isOver: () => left <= 0 };
}

/** A thread with "one" running and "two" in its queue. */
async function withQueue() {
  const rig = await browser();
  const opened = await rig.connected();
  await opened.panel.send("one");
  await opened.panel.send("two", { behavior: "queue" });
  await rig.eventually(() => opened.panel.state.runs[0]?.queue.length === 1 && opened.panel.state.outbox.length === 0);
  return { rig, ...opened };
}

test("a worker whose boot could not read the store boots again, and its views come back", async () => {
  const rig = await browser();
  const { id } = await rig.connected();
  failing("getAll", (store) => store === "connections");
  await rig.boot();
  const app = await rig.app();
  expect(app.state.problem).toMatchObject({ code: "unexpected" });
  await rig.eventually(() => app.state.connections.length > 0);
  expect(app.state.connections).toMatchObject([{ id }]);
});

test.each([
  ["settings", "current", { key: 5 }],
  ["settings", "announced", 5],
  ["connections", "other", { ...HOST, id: "other", address: "http://localhost:1", kind: "unheard-of" }],
  ["connections", "other", { ...HOST, id: "other", address: "" }],
])("a corrupt record in %s (%s: %j) is set aside, and a message can be sent", async (store, key, value) => {
  const rig = await browser();
  await rig.connected();
  const database = await wrap(rig.indexedDB.open("sidewire"));
  onTestFinished(() => database.close());
  await database.put(store, value, key);
  await rig.boot();
  const app = await rig.app();
  expect(app.state.problem).toEqual({ code: "storage-corrupt", detail: store });
  expect(await database.getAll("setAside")).toEqual([{ store, key, value }]);
  await (await rig.thread(app.state.current)).send("one");
  await rig.eventually(() => rig.agent.turns.length === 1);
});

test("the alarm is set before a view can send, and cleared once it has closed", async () => {
  const rig = await browser();
  await rig.connected();
  expect(rig.platform.alarmMs).toBe(30_000);
  rig.closeViews();
  await rig.eventually(() => rig.platform.alarmMs === undefined);
});

test("a repeated offer is not refused while the disk cannot say that it was accepted", async () => {
  const rig = await browser();
  const { panel } = await rig.connected();
  await panel.send("one");
  failing("getKey", (store) => store === "accepted", 3);
  await expect(rig.ticking(panel.send("one"))).resolves.toBeUndefined();
});

test("a sent draft is shown as empty even if the disk then fails", async () => {
  const rig = await browser();
  const { panel } = await rig.connected();
  await panel.call("draft/write", { by: "a", text: "one" });
  let reads = 0;
  failing("get", (store) => store === "drafts" && ++reads > 1);
  await panel.send("one", { fromDraft: true });
  expect(panel.state.draft.text).toBe("");
});

test("the end of a run is recorded later, if its first write failed", async () => {
  const rig = await browser();
  const { app, panel } = await rig.connected();
  await panel.send("one");
  await rig.eventually(() => app.state.running.length === 1 && panel.state.outbox.length === 0);
  const disk = failing("put", (store, { row }) => store === "threads" && !row.activity, 2);
  await rig.reply(1, "answer");
  await rig.eventually(disk.isOver, 500);
  await rig.eventually(() => app.state.running.length === 0, 500);
  expect(app.state.running).toEqual([]);
});

test("a row goes back to what is stored when overlapping writes fail, and a patch waits for its own", async () => {
  const put = vi.fn().mockRejectedValue(new Error("the disk failed"));
  const rows = new Rows({ store: { threads: { put } }, changed() {} });
  const row = { key: "c/t", archived: false, updatedAt: 1 };
  rows.remember(row.key, row);
  const patches = [{ hostId: "h" }, { hostId: "h" }, { due: true }].map((patch) => rows.patch(row.key, patch));
  expect((await Promise.allSettled(patches)).map(({ status }) => status)).toEqual(Array(3).fill("rejected"));
  expect(rows.get(row.key)).toBe(row);
});

test("a message that left the queue while the link was down never drops out of a view", async () => {
  const { rig, app, id, panel } = await withQueue();
  rig.server.stop();
  await rig.reply(1, "answer");
  await rig.eventually(() => rig.agent.turns.length === 2);
  const since = panel.states.length;
  Object.assign(rig.server, { up: true, token: "new" });
  await rig.ticking(app.call("connection/save", { ...HOST, id, token: "new" }));
  await rig.eventually(() => panel.texts.includes("two"));
  const has = ({ messages, runs }) => [...messages, ...waitingMessages(runs[0])].some(({ id }) => id === "two");
  expect(panel.states.slice(since).map(has)).not.toContain(false);
});

test("a list whose first socket fails is not mistaken for a thread below it", async () => {
  const { runtime, server } = await browser();
  let dials = 0;
  const dial = (url, ...rest) =>
    server.dial(dials++ === 0 || !url.includes("/threads/threads") ? "ws://x/" : url, ...rest);
  const probe = statewireDriver({ runtime, dial, fetch: server.fetch }).probe;
  let outcome;
  void probe({ address: "http://localhost:1/threads", token: HOST.token }, new AbortController().signal)
    .catch((error) => error.problem)
    .then((found) => {
      outcome = found;
    });
  await until(async () => outcome ?? runtime.advance(500));
  expect(outcome).toEqual({ code: "wrong-server" });
});

test("a thread keeps its creation unless it is stored as new again", async () => {
  const rig = await browser();
  const { app, key, panel } = await rig.connected();
  rig.server.stop();
  await panel.send("one");
  failing("put", (store, { row }) => store === "threads" && row.fresh, 5);
  await app.call("outbox/remove", { thread: key, id: "one" });
  const database = await wrap(rig.indexedDB.open("sidewire"));
  onTestFinished(() => database.close());
  expect(await database.getAll("entries")).toMatchObject([{ entry: { method: "thread/create" } }]);
  expect(panel.state).toMatchObject({ fresh: false, outbox: [] });
});

test.each([
  { isLocal: true, type: "retry" },
  { isLocal: false, type: "hold" },
])(
  "after a gap in the numbers of a host that is local ($isLocal), a message gets a $type",
  async ({ isLocal, type }) => {
    const sender = new HarnessSender({ isLocal, snapshot: { isOurs: true }, holds: async () => false });
    const command = { method: "run/send", params: [{ message: userMessage("one") }] };
    const lost = { type: "failure", failure: { fate: "lost", cause: "session-lost" } };
    expect(await sender.decide({ id: "one", command, stamp: { seq: 5, wire: command } }, lost)).toMatchObject({ type });
  },
);

test("a message cannot be taken back while its host is away", async () => {
  const { rig, panel } = await withQueue();
  rig.server.stop();
  await rig.eventually(() => panel.state.link.status === "retrying");
  const taking = rig.ticking(panel.call("queue/take-back", { messageId: "two", offerId: "back" }));
  await expect(taking).rejects.toMatchObject({ problem: { code: "unreachable" } });
  expect(panel.state.draft.text).toBe("");
});

test("the user is told of a message that ran before it could be taken back", async () => {
  const { rig, app, panel } = await withQueue();
  await rig.reply(1, "answer");
  await rig.eventually(() => panel.texts.includes("two"));
  await panel.call("run/dequeue", { messageId: "two", offerId: "back" });
  await rig.eventually(() => app.state.problem);
  expect(app.state.problem).toEqual({ code: "already-sending" });
});

test("a thread stays offline while a send has its server dialled again", async () => {
  const { rig, panel } = await withQueue();
  rig.server.stop();
  await rig.eventually(() => panel.state.link.status === "retrying");
  const since = panel.states.length;
  await panel.send("three");
  rig.server.up = true;
  await rig.eventually(() => panel.state.outbox.length === 0);
  expect([...new Set(panel.states.slice(since).map(({ link }) => link.status))]).toEqual(["retrying", "connected"]);
});

test("an action finds a server that is back before the next redial", async () => {
  const { rig, panel } = await withQueue();
  rig.server.stop();
  await rig.eventually(() => panel.state.link.status === "retrying");
  rig.server.up = true;
  await panel.call("queue/take-back", { messageId: "two", offerId: "back" });
  expect(panel.state.draft.text).toBe("two");
});

/** A thread whose host took "one" and never answered, and which holds that and "two" after a change of token. */
async function inDoubt() {
  const rig = await browser();
  const opened = await rig.connected();
  const { app, id, panel } = opened;
  await panel.send("zero");
  await rig.reply(1, "a");
  await rig.eventually(() => panel.state.status === "ready" && panel.texts.length === 2);
  const socket = [...rig.server.sockets].find(({ id }) => id);
  const { send } = socket;
  socket.send = (text) => {
    send(text);
    if (text.includes('"one"')) rig.server.stop();
  };
  await panel.send("one");
  await rig.reply(2, "b");
  await panel.send("two");
  Object.assign(rig.server, { up: true, token: "new" });
  await rig.ticking(app.call("connection/save", { ...HOST, id, token: "new", unsent: "hold" }));
  await rig.eventually(() => panel.texts.includes("b"));
  expect(panel.state.outbox).toMatchObject([{ id: "one", problem: { code: "outcome-unknown" } }, { id: "two" }]);
  return { rig, ...opened };
}

test("an edit of a message that arrived after all keeps its place, and is sent as a message of its own", async () => {
  const { rig, app, key: thread, panel } = await inDoubt();
  await app.call("outbox/edit", { thread, id: "one", text: "reworded" });
  expect(app.state.outbox).toMatchObject([{ state: "held", preview: "reworded" }, { id: "two" }]);
  await app.call("outbox/release", { thread, id: app.state.outbox[0].id });
  await rig.eventually(() => panel.state.outbox.length === 1);
  expect(panel.texts.slice(0, 5)).toEqual(["zero", "a", "one", "b", "reworded"]);
});

test("an edit that changes nothing does not send such a message again", async () => {
  const { rig, app, key: thread, panel } = await inDoubt();
  await app.call("outbox/edit", { thread, id: "one", text: "one" });
  await app.call("outbox/release", { thread, id: app.state.outbox[0].id });
  await rig.eventually(() => panel.state.outbox.length === 1);
  expect(panel.texts).toEqual(["zero", "a", "one", "b"]);
});

test("a blank edit of such a message that has only a file does not make it a new one", async () => {
  const disk = profile();
  const outbox = await Outbox.open((await disk.boot()).outboxes.storage("c/t"), disk.runtime);
  const parts = [{ type: "file", url: "data:,", mediaType: "text/plain" }];
  const command = { method: "run/send", params: [{ message: userMessage("one", "", { parts }) }] };
  await outbox.enqueue({ id: "one", protocol: "p", command, held: true, localMeta: { uncertain: command } });
  await editEntry(outbox, "one", " ", "new");
  expect(outbox.entries).toMatchObject([{ id: "one", command }]);
});
