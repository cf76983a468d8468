import { expect, test } from "vitest";
import { createHubDriver } from "../../../lib/appwire/driver/driver.ts";
import { LIMITS } from "../../../lib/model/limits.ts";
import { textOf } from "../../../lib/model/message.ts";
import { FIRST_WINDOW } from "../../../lib/model/thread.ts";
import { Cell } from "../../../lib/model/watchable.ts";
import { openStore } from "../../../lib/store/store.ts";
import { FakeHub } from "../../support/fake-hub/hub.ts";
import { FakeLocks } from "../../support/fake-locks.ts";
import { message, range } from "../../support/store.ts";
import { browser, HOST, MODEL, until } from "../../support/worker.ts";

const LIST = { threads: { limit: 50, archived: false } };
const history = (count) =>
  range(1, count).map((seq) => message(seq, undefined, { role: seq % 2 ? "user" : "assistant" }));

/** A thread that was made on the host by someone else. */
async function withHistory(count) {
  const rig = await browser();
  await rig.server.host.restore("old", { title: "Old", settings: {}, messages: history(count) });
  const { app, id } = await rig.connected();
  await rig.eventually(() => app.state.threads.length === 1);
  return { rig, app, id, key: `${id}/old` };
}

/** What is on the disk, apart from the worker's memory. */
const storeOf = ({ indexedDB, runtime }) =>
  openStore({ indexedDB, runtime, locks: new FakeLocks(), signal: new AbortController().signal });

async function exported(app, key, format) {
  let [file, next] = ["", undefined];
  do {
    const piece = await app.call("thread/export", { key, format, next });
    [file, next] = [file + piece.text, piece.next];
  } while (next);
  return file;
}

/** A host with a list that the test writes, which gives threads its own ids and can do nothing to them. */
function bareHost() {
  const link = { link: new Cell({ status: "connected" }), reconnect() {} };
  const state = new Cell({ status: "ready", runs: [], headId: null, capabilities: ["send"], settings: {} });
  const host = { threads: new Cell({ rows: [] }), opened: [] };
  const window = () => ({ content: new Cell({ messages: [], more: {} }), move() {} });
  const open = (thread) => host.opened.push(thread) && { ...link, state, window, actions: {} };
  const connect = () => ({ list: () => ({ ...link, threads: host.threads }), open, queries: {} });
  const evener = { setup: ["folder"], capabilities: ["send"], probe: async ({ address }) => ({ address }), connect };
  return { host, drivers: () => ({ evener }), input: { ...HOST, kind: "evener" } };
}

const listed = (id, fields) => ({ id, title: id, archived: false, updatedAt: 1, ...fields });

test("a window slides back, and what it showed opens with no network", async () => {
  const { rig, key } = await withHistory(100);
  const panel = await rig.thread(key);
  await until(() => !panel.state.loading);
  expect(panel.texts).toHaveLength(20);
  const older = { window: { ns: "main", before: 60 } };
  panel.setContext(older);
  await until(() => panel.texts.length === 60);
  await rig.runtime.advance(1000);

  rig.server.stop();
  await rig.boot();
  const offline = await rig.thread(key);
  expect(offline.states[0]).toMatchObject({ loading: true, title: "Old", headId: "m100" });
  expect(offline.texts).toHaveLength(20);
  offline.setContext(older);
  await until(() => offline.texts.length === 60);
});

test("rename, archive and delete reach the host, and a deleted thread leaves the index", async () => {
  const { rig, app, key } = await withHistory(2);
  await app.call("thread/open", { key });
  await app.call("thread/rename", { key, title: " New\nname " });
  await app.call("thread/archive", { key, archived: true });
  expect(app.state.threads).toEqual([]);
  app.setContext({ threads: { limit: 5, archived: true } });
  await rig.eventually(() => app.state.threads[0]?.title === "New name");
  await rig.runtime.advance(1000);
  expect(await app.call("search", { query: "text" })).toHaveLength(2);

  await app.call("thread/delete", { key });
  expect(app.state.current).not.toBe(key);
  await rig.runtime.advance(1000);
  expect(await app.call("search", { query: "text" })).toEqual([]);
  expect(app.state.threads).toEqual([]);
});

/** A hub with one session, which is listed. */
async function withHub() {
  let hub;
  const rig = await browser({ drivers: () => ({ evener: hub && createHubDriver(hub.environment()) }) });
  hub = new FakeHub(rig.runtime);
  const { ref } = hub.addSession();
  await rig.boot();
  const { app, id } = await rig.ticking(
    rig.connected({ kind: "evener", name: "Hub", address: "localhost:3", token: hub.token }),
  );
  await rig.eventually(() => app.state.threads.length === 1);
  return { rig, app, hub, ref, key: `${id}/${ref}` };
}

test("rename and delete reach a hub", async () => {
  const { rig, app, hub, ref, key } = await withHub();
  const sent = (method) => hub.requests.findLast((request) => request.method === method)?.params;

  await rig.ticking(app.call("thread/rename", { key, title: "Mine" }));
  expect(sent("evener/thread/name/set")).toEqual({ ref, name: "Mine" });
  await rig.ticking(app.call("thread/delete", { key }));
  expect(sent("evener/session/delete")).toEqual({ ref });
  expect(app.state.threads).toEqual([]);
});

const nested = (depth) => JSON.parse(`${'{"a":'.repeat(depth)}0${"}".repeat(depth)}`);

test.each([
  ["a huge integer", { id: 2 ** 60 }, { id: String(2 ** 60) }],
  ["the deepest input", nested(LIMITS.jsonDepth), nested(LIMITS.jsonDepth)],
  ["a deeper one", nested(1000), {}],
])("a hub's thread is shown though a tool is called with %s", async (_, input, shown) => {
  const { rig, hub, key } = await withHub();
  const panel = await rig.thread(key);
  const next = hub.next();
  await panel.send("one");
  (await rig.ticking(next)).tool("fetch", input);
  await rig.runtime.advance(1000);
  expect(panel.state.messages.at(-1).parts[0].input).toEqual(shown);
});

test("an import with a huge integer can be opened, and one that is nested too deep is refused", async () => {
  const rig = await browser();
  const { app } = await rig.connected(MODEL);
  const importing = (input) => {
    const parts = [{ type: "tool", toolInvocationId: "t", toolName: "fetch", input }];
    const threads = [{ settings: {}, messages: [{ role: "assistant", parts }] }];
    const text = JSON.stringify({ format: "sidewire-threads", version: 1, threads });
    return app.call("thread/import", { text, last: true });
  };
  await expect(importing(nested(1000))).rejects.toThrow("bad-import");
  const [key] = await importing({ id: 2 ** 60, deepest: nested(LIMITS.jsonDepth - 1) });
  const panel = await rig.thread(key);
  expect(panel.state.messages[0].parts[0].input.id).toBe(String(2 ** 60));
});

test("where the host cannot, they are done here and outlast its list", async () => {
  const { host, drivers, input } = bareHost();
  const rig = await browser({ drivers });
  host.threads.set({ rows: ["a", "b", "c", "d"].map((id) => listed(id)) });
  const { app, id } = await rig.connected(input);
  await rig.eventually(() => app.state.threads.length === 4);
  await app.call("thread/rename", { key: `${id}/a`, title: "Mine" });
  await app.call("thread/archive", { key: `${id}/b`, archived: true });
  await app.call("thread/delete", { key: `${id}/c` });

  host.threads.set({ rows: ["a", "b", "c", "e"].map((id) => listed(id, { updatedAt: id === "a" ? 3 : 2 })) });
  await rig.boot();
  const next = await rig.app(LIST);
  await rig.eventually(() => next.state.threads.map(({ title }) => title).join() === "Mine,e");
  expect(next.state.moreThreads).toBe(false);
});

test("a thread keeps its key when its host names it, even if the list shows it first", async () => {
  const { host, drivers, input } = bareHost();
  const rig = await browser({ drivers });
  const { app, key, panel } = await rig.connected(input);
  await expect(panel.send("one")).rejects.toThrow("folder-missing");
  await panel.call("draft/write", { by: "a", setup: { folder: "/src" } });
  await panel.send("one");
  const [thread] = host.opened;
  expect(thread.outbox.entries[0].command).toEqual({ method: "thread/create", params: [{ folder: "/src" }] });
  host.threads.set({ rows: [listed("named")] });
  await rig.eventually(() => app.state.threads.length === 2);
  await thread.adopt("named");
  host.threads.set({ rows: [listed("named", { title: "Titled" })] });
  await rig.eventually(() => app.state.threads[0].title === "Titled");
  expect(app.state.threads).toMatchObject([{ id: key }]);
  await rig.boot();
  expect(host.opened.at(-1).id).toBe("named");
});

test.each(["release", "send"])("a thread that its host refused takes a corrected setup on a %s", async (retry) => {
  const { host, drivers, input } = bareHost();
  const rig = await browser({ drivers });
  const { app, key, panel } = await rig.connected(input);
  await panel.call("draft/write", { by: "a", setup: { folder: "/typo" } });
  await panel.send("one");
  const [{ outbox }] = host.opened;
  await Promise.all(outbox.entries.map(({ id }) => outbox.hold(id)));
  await rig.eventually(() => panel.state.unmade);

  await panel.call("draft/write", { by: "a", setup: { folder: "/src" } });
  await (retry === "send" ? panel.send("two") : app.call("outbox/release", { thread: key, id: "one" }));
  expect(outbox.entries[0].command).toEqual({ method: "thread/create", params: [{ folder: "/src" }] });
  await rig.eventually(() => !panel.state.unmade);
});

test("an address that is one thread opens that thread, with the draft", async () => {
  const { host, drivers, input } = bareHost();
  const rig = await browser({ drivers });
  const { app, id, panel } = await rig.connected(input);
  await panel.call("draft/write", { by: "a", text: "typed" });
  host.threads.set({ single: true, rows: [listed("only")] });
  await rig.eventually(() => app.state.current === `${id}/only`);
  await app.call("thread/new", { key: `${id}/another` });
  expect((await rig.thread(app.state.current)).state).toMatchObject({ fresh: false, draft: { text: "typed" } });
});

test("an export has the whole thread, and its import is searchable and continues on a model", async () => {
  const { rig, app, key } = await withHistory(450);
  expect(await exported(app, key, "markdown")).toMatch(
    /^# Old\n\n## You\n\n> text 1\n\n## Assistant\n\ntext 2\n.*text 450\n$/s,
  );
  const json = await exported(app, key, "json");
  expect(json).not.toContain(HOST.token);

  const { id } = await app.call("connection/save", MODEL);
  await app.call("thread/import", { text: `\ufeff${json.slice(0, 99)}`, last: false });
  const [copy] = await app.call("thread/import", { text: json.slice(99), last: true });
  expect(copy.startsWith(id)).toBe(true);
  expect(await app.call("search", { query: "text 17" })).toContainEqual(expect.objectContaining({ thread: copy }));
  await (await rig.thread(copy)).send("go on");
  await rig.eventually(() => rig.agent.turn);
  const seen = [];
  for await (const earlier of rig.agent.turn.history()) seen.unshift(textOf(earlier));
  expect(seen).toEqual([...history(450).map(textOf), "go on"]);
});

test("with no model connection an import can be read, and says why it takes no message", async () => {
  const { rig, app, key } = await withHistory(4);
  const [copy] = await app.call("thread/import", { text: await exported(app, key, "json"), last: true });
  await rig.boot();
  const panel = await rig.thread(copy);
  expect(panel.texts).toEqual(history(4).map(textOf));
  expect(panel.state).toMatchObject({ loading: false, title: "Old" });
  await expect(panel.send("one")).rejects.toThrow("import-read-only");
});

test.each([HOST, MODEL])("each message stores its time in its thread's row, on $kind", async (input) => {
  const rig = await browser();
  const { key, panel } = await rig.connected(input);
  const { threads } = await storeOf(rig);
  await rig.ticking(panel.send("first"));
  await rig.reply(1, "done");
  await rig.eventually(() => panel.texts.length === 2 && panel.state.status === "ready");
  for (const text of ["starts a run", "is queued"]) {
    await rig.runtime.advance(5000);
    const sentAt = rig.runtime.now();
    await panel.send(text);
    await expect.poll(async () => (await threads.get(key)).updatedAt).toBe(sentAt);
    await until(() => panel.state.status === "running" && panel.state.outbox.length === 0);
  }
});

test("a reply is in the cache as soon as its run has ended, with no time passing", async () => {
  const rig = await browser();
  const { key, panel } = await rig.connected();
  await rig.ticking(panel.send("one"));
  await rig.eventually(() => panel.state.status === "running");
  rig.agent.turns[0].write("text", "half");
  await rig.runtime.advance(1000);
  await rig.reply(1, " and the rest");
  const store = await storeOf(rig);
  const cached = async () => (await store.cache.read(key, FIRST_WINDOW)).messages.map(textOf);
  await expect.poll(cached).toEqual(["one", "half and the rest"]);
  await expect.poll(() => store.threads.state(key)).toMatchObject({ status: "ready" });
});

test("offline, a thread that is only partly cached is not exported short", async () => {
  const { rig, app, key } = await withHistory(30);
  const panel = await rig.thread(key);
  await until(() => !panel.state.loading);
  await rig.runtime.advance(1000);
  rig.server.stop();
  await expect(exported(app, key, "json")).rejects.toThrow("unreachable");
});

test.each(["", "[]", '{"format":"sidewire-threads","version":2,"threads":[]}'])("%j is no import", async (text) => {
  const { app } = await (await browser()).connected();
  await expect(app.call("thread/import", { text, last: true })).rejects.toThrow("bad-import");
});

test("a thread that its host gives no title is named for its first message", async () => {
  const rig = await browser();
  await rig.server.host.restore("bare", { settings: {}, messages: history(2) });
  const { app, id } = await rig.connected();
  await rig.thread(`${id}/bare`);
  await rig.eventually(() => app.state.threads[0]?.title);
  expect(app.state.threads).toMatchObject([{ title: "text 1" }]);
});
