import { describe, expect, it } from "vitest";
import { FIRST_WINDOW } from "../../../lib/model/thread.ts";
import { startingWith } from "../../../lib/store/ranges.ts";
import { bucketOf, SEGMENT_SIZE } from "../../../lib/store/search/pages.ts";
import { seededRandom } from "../../support/fake-runtime.ts";
import { fillDiskAt, message, profile, range, threadRow, windowOf } from "../../support/store.ts";

const ids = (hits) => hits.map(({ messageId }) => messageId);

async function holding(...texts) {
  const disk = profile();
  const store = await disk.boot();
  await store.localThreads("c").commit({ thread: { id: "t", messages: texts.map((text, i) => message(i + 1, text)) } });
  return { disk, store, search: store.search };
}

describe("matching", () => {
  it.each([
    ["Crème Brûlée", "creme BRULEE", true],
    ["creme", "cre\u0300me", true],
    ["Straße in Łódź", "strasse lodz", true],
    ["İstanbul", "istanbul", true],
    ["ΟΔΟΣ μας", "οδός", true],
    ["ＡＢＣ ﬁle", "abc file", true],
    ["Привет, мир", "мир прив", true],
    ["नमस्ते दुनिया", "दुनि", true],
    ["call use_state(x)", "  use_state( ", true],
    ["deploy the worker", "worker dep", true],
    ["deploy the worker", "the w", true],
    ["deploy the worker", "dep worker", false],
    ["deploy the worker", "ploy", false],
    ["deploy the worker", "deploy host", false],
    ["我想学习中文编程", "中文", true],
    ["我想学习中文编程", "程", true],
    ["我想学习中文编程", "文中", false],
    ["Reactのサーバーを起動", "react サーバー", true],
    ["ガス", "カス", false],
    ["서울에서 만나요", "서울", true],
    ["𠮷野家", "𠮷", true],
    ["a".repeat(100), "a".repeat(100), true],
    ["anything", " .* ", false],
  ])("%j and the query %j: %s", async (text, query, found) => {
    const { search } = await holding(text);
    expect(ids(await search.query(query))).toEqual(found ? ["m1"] : []);
  });
});

it("gives titles first, then messages newest first, even when older ones were cached later", async () => {
  const { threads, cache, search } = await profile().boot();
  await threads.put(
    threadRow("c/a", { title: "Other", updatedAt: 10 }),
    threadRow("c/b", { title: "Text", updatedAt: 5 }),
  );
  await cache.write("c/a", FIRST_WINDOW, windowOf([message(2)], { before: true }));
  await cache.write("c/b", FIRST_WINDOW, windowOf([message(9)], { before: true }));
  await threads.put(threadRow("c/a", { title: "Other", updatedAt: 20 }));
  await cache.write("c/a", { ns: "main", at: "m2", before: 2 }, windowOf([message(1), message(2)]));
  expect(await search.query("text")).toEqual([
    { thread: "c/b", title: "Text" },
    { thread: "c/a", title: "Other", messageId: "m2", snippet: "text 2" },
    { thread: "c/a", title: "Other", messageId: "m1", snippet: "text 1" },
    { thread: "c/b", title: "Text", messageId: "m9", snippet: "text 9" },
  ]);
});

it("cuts a snippet around the match, on one line and between characters", async () => {
  const { search } = await holding(`${"ße\u0301 ".repeat(500)}the\nNéedle ${"😀".repeat(200)}`);
  const [{ snippet }] = await search.query("needle");
  expect(snippet).toMatch(/^…(ße\u0301 )+the Néedle (😀)+…$/u);
});

it("follows a rename, and finds a reply only once it is finished", async () => {
  const { store, search } = await holding();
  await store.threads.put(threadRow("c/t", { title: "before" }));
  await search.catchUp();
  await store.threads.put(threadRow("c/t", { title: "after" }));
  const write = (fields) =>
    store.localThreads("c").commit({ thread: { id: "t", messages: [message(1, "reply", fields)] } });
  await write({ role: "assistant" });
  expect([await search.query("before"), await search.query("reply")]).toEqual([[], []]);
  await write({ role: "assistant", status: "completed" });
  expect([ids(await search.query("after")), ids(await search.query("reply"))]).toEqual([[undefined], ["m1"]]);
});

it("indexes later than the write, and takes up what a dead worker left", async () => {
  const { disk, store } = await holding("word");
  store.stop();
  expect((await disk.dump()).documents).toEqual([]);
  await disk.boot();
  await disk.runtime.advance(2000);
  await expect.poll(async () => (await disk.dump()).documents.length).toBe(1);
});

it("still searches what is indexed when the disk is full", async () => {
  const { disk, store, search } = await holding("old word");
  await search.catchUp();
  await store.localThreads("c").commit({ thread: { id: "t", messages: [message(1, "new word")] } });
  fillDiskAt(1);
  expect([ids(await search.query("word")), disk.problems]).toEqual([["m1"], [{ code: "storage-full" }]]);
});

describe("a corrupt record of the index", () => {
  it.each(["pages", "segments"])("in %s costs no hit, and is written again", async (name) => {
    const { disk, search } = await holding("needle", ...range(1, SEGMENT_SIZE + 200).map(() => "nest"));
    await search.catchUp();
    const { pages, segments } = await disk.dump();
    await disk.raw(async (database) => {
      const [key] = await database.getAllKeys(name, name === "pages" ? startingWith(bucketOf("needle")) : 0);
      await (name === "pages" ? database.put(name, "junk", key) : database.put(name, { number: key }));
    });
    expect(ids(await search.query("needle"))).toEqual(["m1"]);
    await search.catchUp();
    expect(await disk.dump()).toMatchObject({ pages, segments, setAside: [{ store: name }] });
  });

  it.each([
    ["documents", [{ number: 1, terms: 5 }]],
    ["unindexed", [null, ["c/t", "main", "m0"]]],
  ])("in %s does not stop the indexing of other texts", async (name, record) => {
    const { disk, store, search } = await holding("first");
    await search.catchUp();
    await disk.raw((database) => database.put(name, ...record));
    await store.localThreads("c").commit({ thread: { id: "t", messages: range(2, 200).map((seq) => message(seq)) } });
    await search.catchUp();
    expect(ids(await search.query("text 200"))).toEqual(["m200"]);
    expect(disk.problems).toEqual([{ code: "storage-corrupt", detail: name }]);
  });
});

it("agrees with a plain scan across sealed segments, an edit and a deletion, which leaves no word behind", async () => {
  const random = seededRandom(3);
  const word = () => Math.floor(random() ** 3 * 4000).toString(26);
  const disk = profile();
  const store = await disk.boot();
  const local = store.localThreads("c");
  const texts = range(1, SEGMENT_SIZE + 300).map(() => range(1, 6).map(word).join(" "));
  await local.commit({ thread: { id: "gone", messages: [message(1, `secretword ${texts[0]}`)] } });
  const messages = texts.map((text, i) => message(i + 1, text));
  for (const count of [200, 900, 150, 74]) {
    await local.commit({ thread: { id: "t", messages: messages.splice(0, count) } });
    await store.search.catchUp();
  }
  expect(JSON.stringify((await disk.dump()).pages)).toContain("secretword");

  const edits = [5, 1200, 1300].map((seq) => message(seq, "edited 0"));
  for (const { seq } of edits) texts[seq - 1] = "edited 0";
  await local.commit({ remove: "gone", thread: { id: "t", messages: edits } });
  const queries = ["0", "1 0", "edited", "secret", texts[0], ...range(1, 12).map(() => `0 ${word()}`)];
  const scan = (query) => {
    const [last, ...whole] = query.split(" ").reverse();
    const has = (words, term, prefix) => words.some((one) => (prefix ? one.startsWith(term) : one === term));
    const matches = (words) => has(words, last, true) && whole.every((term) => has(words, term, term.length === 1));
    return texts.flatMap((text, i) => (matches(text.split(" ")) ? `m${i + 1}` : [])).reverse();
  };
  for (const _round of ["stale", "sealed again"]) {
    for (const query of queries) expect(ids(await store.search.query(query, 20))).toEqual(scan(query).slice(0, 20));
    await store.search.catchUp();
  }
  expect(JSON.stringify(await disk.dump())).not.toContain("secretword");
});
