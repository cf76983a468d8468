import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { attachmentPart } from "../../../lib/model/attachment.ts";
import { LIMITS } from "../../../lib/model/limits.ts";
import { Outbox } from "../../../lib/outbox/outbox.ts";
import { fillDiskAt, profile, range, requestsOf, threadRow } from "../../support/store.ts";

const KEY = "c/t";
const chip = (id, bytes = 3) => ({ id, kind: "file", name: `${id}.txt`, mediaType: "text/plain", bytes });
const entry = (id, chips = []) => ({
  id,
  ts: 1,
  protocol: "p",
  command: { method: "run/send", params: [{ message: { id, role: "user", parts: chips.map(attachmentPart) } }] },
});

async function setUp() {
  const disk = profile();
  const store = await disk.boot();
  const open = async (key = KEY, worker = store) => Outbox.open(worker.outboxes.storage(key), disk.runtime);
  const outbox = await open();
  const accept = (id, chips = [], fields = {}) =>
    store.outboxes.accept(outbox, { offerId: id, ...fields }, (draft) => draft.add(entry(id, chips)));
  const blobs = () => disk.raw((database) => database.getAllKeys("attachments"));
  return { disk, store, outbox, open, accept, blobs };
}

it("names each thread that has entries once, also where one key begins another", async () => {
  const { store, open } = await setUp();
  const keys = ["c/a", "c/a0", "c/b"];
  for (const key of keys) await (await open(key)).transact((draft) => ["m", "n"].map((id) => draft.add(entry(id))));
  expect(await store.outboxes.unsettled()).toEqual(keys);
});

describe("accepting a message", () => {
  it("stores the entry and the thread, and consumes what it took of the draft", async () => {
    const { store, open, accept } = await setUp();
    await store.drafts.write(KEY, { text: "hello", by: "view" });
    for (const id of ["sent", "late"]) await store.drafts.attach(KEY, chip(id), new Blob([id]));
    expect(await accept("m", [chip("sent")], { fromDraft: true, thread: threadRow(KEY) })).toBe(true);
    expect(await store.drafts.get(KEY)).toEqual({ text: "", attachments: [chip("late")] });
    expect(await (await store.attachment("sent")).text()).toBe("sent");
    expect(await store.threads.get(KEY)).toEqual(threadRow(KEY));
    expect(await store.outboxes.unsettled()).toEqual([KEY]);
    expect((await open()).entries).toMatchObject([{ id: "m", state: "queued" }]);
  });

  it("takes an offer once, even after it settled and the worker died, and leaves a newer draft", async () => {
    const { disk, store, outbox, open, accept } = await setUp();
    const first = await Promise.all([accept("m"), accept("m"), accept("n")]);
    expect([first, outbox.entries.map(({ id }) => id)]).toEqual([
      [true, false, true],
      ["m", "n"],
    ]);
    await Promise.all([outbox.settle("m"), outbox.settle("n"), store.drafts.write(KEY, { text: "next" })]);
    store.stop();
    const next = await disk.boot();
    expect(await Promise.all(["m", "x"].map((id) => next.outboxes.wasAccepted(KEY, id)))).toEqual([true, false]);
    const again = (draft) => draft.add(entry("m"));
    expect(await next.outboxes.accept(await open(KEY, next), { offerId: "m", fromDraft: true }, again)).toBe(false);
    expect([(await next.outboxes.unsettled()).length, (await next.drafts.get(KEY)).text]).toEqual([0, "next"]);
  });

  it("changes nothing, at whichever write the disk fills", async () => {
    const { disk, store, outbox, accept } = await setUp();
    await store.drafts.write(KEY, { text: "hello", setup: { model: "small" } });
    const before = await disk.dump();
    const fields = { fromDraft: true, thread: threadRow(KEY, { title: "T" }) };
    let failures = 0;
    for (;;) {
      const filled = fillDiskAt(failures + 1);
      const outcome = await accept("m", [], fields).catch((error) => error.problem);
      if (!filled()) break;
      failures++;
      expect([outcome, outbox.entries, await disk.dump()]).toEqual([{ code: "storage-full" }, [], before]);
    }
    expect([failures, outbox.entries.length]).toEqual([6, 1]);
  });
});

describe("an outbox's rows", () => {
  it("writes one row for a verb, and reads none, however many entries wait", async () => {
    const { outbox } = await setUp();
    await Promise.all(range(1, 300).map((i) => outbox.enqueue(entry(`m${i}`))));
    const verbs = [
      () => outbox.enqueue({ ...entry("new"), before: "m7" }),
      () => outbox.hold("m150"),
      () => outbox.transact((draft) => draft.stamp("m1")),
    ];
    for (const verb of verbs) expect(await requestsOf("put", verb)).toEqual(["sessions", "entries"]);
    expect(await requestsOf("getAll", () => outbox.settle("m1"))).toEqual([]);
  });

  it("reads back as any history of verbs left it", async () => {
    const verbs = {
      add: (outbox, id) => outbox.enqueue(entry(id)),
      front: (outbox, id) => outbox.enqueue({ ...entry(id), before: outbox.entries.at(-1)?.id }),
      stamp: (outbox, id) => outbox.transact((draft) => draft.stamp(id)),
      ...Object.fromEntries(["hold", "remove", "settle", "unstamp"].map((verb) => [verb, (box, id) => box[verb](id)])),
    };
    const batch = fc.array(fc.tuple(fc.constantFrom(...Object.keys(verbs)), fc.constantFrom("a", "b", "c", "d")));
    const property = fc.asyncProperty(fc.array(batch), async (batches) => {
      const { outbox, open } = await setUp();
      for (const steps of batches) await Promise.allSettled(steps.map(([verb, id]) => verbs[verb](outbox, id)));
      expect((await open()).entries).toEqual(outbox.entries);
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it("does not bring back the entries of a removed thread", async () => {
    const { store, outbox, accept } = await setUp();
    await accept("m");
    await store.removeThreads(KEY);
    await outbox.flush();
    expect([outbox.entries, (await store.outboxes.unsettled()).length]).toEqual([[], 0]);
  });
});

describe("attachments", () => {
  it("last through a stamp and a hold, until the last entry or draft lets go", async () => {
    const { store, outbox, accept, blobs } = await setUp();
    await store.drafts.attach(KEY, chip("a"), new Blob());
    await store.drafts.attach(KEY, chip("b"), new Blob());
    await accept("m", [chip("a"), chip("b")]);
    await store.drafts.detach(KEY, "a");
    await outbox.transact((draft) => draft.stamp("m"));
    await outbox.settleHeld("m", {});
    expect(await blobs()).toEqual(["a", "b"]);
    await outbox.remove("m");
    expect(await blobs()).toEqual(["b"]);
    await store.drafts.detach(KEY, "b");
    expect(await blobs()).toEqual([]);
  });

  it("are refused past the limits, and the draft is kept", async () => {
    const { store, blobs } = await setUp();
    await store.drafts.attach(KEY, chip("big", LIMITS.attachmentBytes), new Blob());
    await expect(store.drafts.attach(KEY, chip("more"), new Blob())).rejects.toThrow("attachment-too-large");
    expect([await blobs(), (await store.drafts.get(KEY)).attachments.length]).toEqual([["big"], 1]);
    for (const i of range(2, LIMITS.attachments)) await store.drafts.attach(KEY, chip(`c${i}`, 0), new Blob());
    await expect(store.drafts.attach(KEY, chip("last", 0), new Blob())).rejects.toThrow("too-many-attachments");
  });

  it("move with their draft, after what the other holds", async () => {
    const { store, blobs } = await setUp();
    await Promise.all([store.drafts.write(KEY, { text: "moved" }), store.drafts.write("c/u", { text: "kept" })]);
    await store.drafts.attach(KEY, chip("a"), new Blob());
    expect(await store.drafts.move(KEY, "c/u")).toEqual({ text: "kept\n\nmoved", attachments: [chip("a")] });
    expect([await store.drafts.get(KEY), await blobs()]).toEqual([{ text: "", attachments: [] }, ["a"]]);
  });
});
