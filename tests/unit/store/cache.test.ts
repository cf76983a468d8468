import { expect, it, vi } from "vitest";
import { EMPTY_WINDOW } from "../../../lib/model/thread.ts";
import { message, profile, range, requestsOf, threadRow, windowOf } from "../../support/store.ts";

const KEY = "c/t";
const head = (before = 20) => ({ ns: "main", before });
const at = (id, before, after) => ({ ns: "main", at: id, before, after });
const stretch = (from, to, more) =>
  windowOf(
    range(from, to).map((seq) => message(seq)),
    more,
  );

it("tells a thread that was never seen from an empty one", async () => {
  const { cache } = await profile().boot();
  expect(await cache.read(KEY, head())).toBeUndefined();
  await cache.write(KEY, head(), EMPTY_WINDOW);
  expect(await cache.read(KEY, head())).toEqual(EMPTY_WINDOW);
  expect(await cache.read(KEY, { ns: "agent", before: 20 })).toBeUndefined();
});

it("stops at a gap, and reads across it once it is filled", async () => {
  const { cache } = await profile().boot();
  await cache.write(KEY, head(), stretch(1, 3));
  await cache.write(KEY, head(), stretch(7, 9, { before: true }));
  expect(await cache.read(KEY, head())).toEqual(stretch(7, 9, { before: true }));
  await cache.write(KEY, at("m7", 5), stretch(3, 7, { before: true, after: true }));
  expect(await cache.read(KEY, head())).toEqual(stretch(1, 9));
  expect(await cache.read(KEY, at("m5", 2, 2))).toEqual(stretch(4, 7, { before: true, after: true }));
  expect(await cache.read(KEY, at("m8", 1, 5))).toEqual(stretch(8, 9, { before: true }));
});

it("reads and writes the window, not the thread", async () => {
  const { cache } = await profile().boot();
  await cache.write(KEY, head(200), stretch(1, 200));
  const rows = (names) => names.filter((name) => name === "cachedMessages").length;
  expect(rows(await requestsOf("get", () => cache.read(KEY, head(5))))).toBe(1);
  const ranges = vi.spyOn(IDBIndex.prototype, "getAll");
  await cache.read(KEY, head(5));
  expect(ranges.mock.results.map(({ value }) => value.result.length)).toEqual([6]);
  ranges.mockRestore();
  const grown = windowOf([message(198), message(199), message(200, "longer")], { before: true });
  expect(rows(await requestsOf("put", () => cache.write(KEY, head(3), grown)))).toBe(1);
});

it("yields to the next snapshot: what the host dropped goes, and another branch stays", async () => {
  const { cache, search } = await profile().boot();
  const child = (id, fields) => message(2, `reply ${id}`, { id, ...fields });
  await cache.write(KEY, head(), windowOf([message(1), child("old")]));
  await cache.write(KEY, head(), windowOf([message(1), child("first")]));
  const forked = windowOf([message(1), child("second", { siblings: ["first", "second"] })]);
  await cache.write(KEY, head(), forked);
  expect(await cache.read(KEY, head())).toEqual(forked);
  expect(await cache.read(KEY, at("old", 2))).toBeUndefined();
  expect((await search.query("reply")).map(({ messageId }) => messageId).sort()).toEqual(["first", "second"]);
});

it("forgets a cleared thread's messages and keeps its title", async () => {
  const { cache, search, threads } = await profile().boot();
  await threads.put(threadRow(KEY, { title: "text" }));
  await cache.write(KEY, head(), stretch(1, 3));
  await search.catchUp();
  await cache.clear(KEY);
  expect(await cache.read(KEY, head())).toBeUndefined();
  expect(await search.query("text")).toEqual([{ thread: KEY, title: "text" }]);
});

it("evicts the threads seen longest ago, and nothing but the cache", async () => {
  const disk = profile({ cacheBytes: 2500 });
  const store = await disk.boot();
  const window = windowOf([message(1, "word ".repeat(200))]);
  await store.drafts.write("c/b", { text: "draft" });
  await store.localThreads("l").commit({ thread: { id: "t", messages: window.messages } });
  await store.threads.put(threadRow("c/imported", { imported: true }));
  for (const key of ["c/imported", "c/a", "c/b", "c/a", "c/c"]) {
    await store.cache.write(key, head(), window);
    await store.search.catchUp();
    disk.runtime.jump(1);
  }
  expect(await store.cache.read("c/b", head())).toBeUndefined();
  expect((await store.search.query("word")).map(({ thread }) => thread).sort()).toEqual([
    "c/a",
    "c/c",
    "c/imported",
    "l/t",
  ]);
  expect((await store.drafts.get("c/b")).text).toBe("draft");
});
