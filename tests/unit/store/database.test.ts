import { wrap } from "idb";
import { describe, expect, it } from "vitest";
import { FIRST_WINDOW } from "../../../lib/model/thread.ts";
import { Outbox } from "../../../lib/outbox/outbox.ts";
import { message, profile, threadRow, windowOf } from "../../support/store.ts";

const connection = (id) => ({ id, kind: "statewire", name: id, address: "http://127.0.0.1:1", token: "" });
const send = (id) => ({ id, protocol: "p", command: { method: "run/send", params: [{}] } });
const keys = (rows) => rows.map(({ key }) => key);

describe("thread rows", () => {
  it("finds those that run or need the user, and those of a connection", async () => {
    const { threads } = await profile().boot();
    await threads.put(
      threadRow("c/run", { activity: "running" }),
      threadRow("c/need", { needs: [{ id: "n" }] }),
      threadRow("cc/idle", { needs: [] }),
    );
    expect(keys(await threads.active())).toEqual(["c/need", "c/run"]);
    expect(keys(await threads.ofConnection("c"))).toEqual(["c/need", "c/run"]);
  });
});

it("keeps settings and confirmed states for the next worker", async () => {
  const disk = profile();
  const first = await disk.boot();
  const state = { status: "ready", runs: [], headId: null, capabilities: ["send"], settings: {} };
  await Promise.all([first.settings.set("kept", "c/t"), first.settings.set("gone", 1)]);
  await Promise.all([first.settings.set("gone", undefined), first.threads.putState("c/t", state)]);
  const { settings, threads } = await disk.boot();
  expect([await settings.get("kept"), await settings.get("gone")]).toEqual(["c/t", undefined]);
  expect(await threads.state("c/t")).toEqual(state);
});

it("removes a connection with all that it holds, and nothing of another", async () => {
  const disk = profile();
  const store = await disk.boot();
  const fill = async (id) => {
    const key = `${id}/t`;
    await store.connections.put(connection(id));
    await store.drafts.attach(key, { id, bytes: 1 }, new Blob());
    await store.cache.write(key, FIRST_WINDOW, windowOf([message(1)]));
    const outbox = await Outbox.open(store.outboxes.storage(key), disk.runtime);
    const acceptance = { offerId: "m", thread: threadRow(key, { title: "T" }) };
    await store.outboxes.accept(outbox, acceptance, (draft) => draft.add({ ...send("m"), ts: 1 }));
    await store.localThreads(id).commit({
      thread: { id: "l", record: { headSeq: 1, settings: {} }, messages: [message(1)] },
      watermarks: [{ threadId: null, clientId: "x", seq: 1 }],
    });
    await store.search.catchUp();
  };
  await fill("ab");
  const before = await disk.dump();
  await fill("a");
  await store.connections.remove("a");
  expect(await disk.dump()).toEqual(before);
});

describe("a database from a newer version", () => {
  const upgrade = async (disk) => (await wrap(disk.indexedDB.open("sidewire", 2))).close();

  it("is refused, and left as it is", async () => {
    const disk = profile();
    const first = await disk.boot();
    await first.connections.put(connection("c"));
    first.stop();
    await upgrade(disk);
    await expect(disk.boot()).rejects.toMatchObject({ problem: { code: "storage-newer" } });
    expect((await disk.dump()).connections).toEqual([connection("c")]);
  });

  it("is not blocked by a running worker, which then stops writing", async () => {
    const disk = profile();
    const store = await disk.boot();
    await upgrade(disk);
    await expect(store.settings.set("a", 1)).rejects.toMatchObject({ problem: { code: "storage-newer" } });
  });
});

describe("a corrupt record", () => {
  const junk = { text: 5 };

  it.each([
    ["connections", "c", (store) => store.connections.all()],
    ["connections", "c", (store) => store.connections.put(connection("c"))],
    ["threads", "c/t", (store) => store.threads.put(threadRow("c/t"))],
    ["drafts", "c/t", (store) => store.drafts.write("c/t", { text: "new" })],
    ["entries", ["c/t", "m"], (store) => store.outboxes.storage("c/t").ready],
    ["localThreads", "c/t", (store) => store.localThreads("c").load("t")],
  ])("in %s is set aside and reported once, and the call goes on", async (name, key, call) => {
    const disk = profile();
    const store = await disk.boot();
    await disk.raw((database) => database.put(name, junk, key));
    await Promise.all([call(store), call(store)]);
    expect((await disk.dump()).setAside).toEqual([{ store: name, key, value: junk }]);
    expect(disk.problems).toEqual([{ code: "storage-corrupt", detail: name }]);
  });

  it("of a local thread leaves its messages in reach", async () => {
    const disk = profile();
    const local = (await disk.boot()).localThreads("c");
    await local.commit({ thread: { id: "t", messages: [message(1), message(2)] } });
    await disk.raw((database) => database.put("localThreads", junk, "c/t"));
    expect((await local.load("t")).record.headSeq).toBe(2);
  });

  it.each([
    ["entries", ["c/t", "a"], ["b"]],
    ["sessions", "c/t", ["a", "b"]],
  ])("in %s takes no sound entry with it", async (name, key, left) => {
    const disk = profile();
    const store = await disk.boot();
    const open = () => Outbox.open(store.outboxes.storage("c/t"), disk.runtime);
    const outbox = await open();
    await Promise.all([outbox.enqueue(send("a")), outbox.enqueue(send("b"))]);
    await disk.raw((database) => database.put(name, junk, key));
    const again = await open();
    await again.enqueue(send("c"));
    expect((await open()).entries.map(({ id }) => id)).toEqual([...left, "c"]);
  });
});
