import { readFileSync } from "node:fs";
import { wrap } from "idb";
import { expect, it } from "vitest";
import { FIRST_WINDOW } from "../../../lib/model/thread.ts";
import { Outbox } from "../../../lib/outbox/outbox.ts";
import { profile } from "../../support/store.ts";

/** Each line is an object store with its indexes and records. `$` names the class of a value that has no JSON. */
async function restore(indexedDB) {
  const lines = readFileSync(new URL("../../fixtures/profile-1.jsonl", import.meta.url), "utf8")
    .trim()
    .split("\n");
  const revive = (_key, value) => (value?.$ ? new globalThis[value.$](value.items) : value);
  const request = indexedDB.open("sidewire", 1);
  request.onupgradeneeded = () => {
    for (const { name, indexes, records, ...options } of lines.map((line) => JSON.parse(line, revive))) {
      const store = request.result.createObjectStore(name, options);
      for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
      for (const [key, value] of records) store.put(value, options.keyPath ? undefined : key);
    }
  };
  (await wrap(request)).close();
}

it("opens a profile of format 1 with nothing lost", async () => {
  const disk = profile();
  await restore(disk.indexedDB);
  const store = await disk.boot();
  expect(await store.connections.all()).toMatchObject([{ name: "Home", token: "token" }]);
  expect(await store.threads.active()).toMatchObject([{ key: "c/t", title: "Release notes" }]);
  expect(await store.threads.state("c/t")).toMatchObject({ headId: "m2" });
  expect(await store.drafts.get("c/t")).toMatchObject({ text: "Half a thought", attachments: [{ id: "a" }] });
  expect(await (await store.attachment("a")).text()).toBe("bytes");
  expect((await store.cache.read("c/t", FIRST_WINDOW)).messages).toHaveLength(2);
  expect(await store.localThreads("l").load("t")).toMatchObject({
    record: { headSeq: 2 },
    chunks: [{ text: "Cut off" }],
  });
  expect((await store.search.query("quest")).map(({ thread }) => thread).sort()).toEqual(["c/t", "l/t"]);

  const outbox = await Outbox.open(store.outboxes.storage("c/t"), disk.runtime);
  expect(outbox.entries.map(({ state }) => state)).toEqual(["sending", "held", "queued"]);
  expect(await store.outboxes.wasAccepted("c/t", "sent")).toBe(true);
  await store.connections.remove("c");
  expect([(await store.outboxes.unsettled()).length, disk.problems]).toEqual([0, []]);
});
