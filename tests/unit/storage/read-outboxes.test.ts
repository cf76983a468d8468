import { expect, it, vi } from "vitest";
import { readOutboxes, subscribeOutboxes } from "../../../lib/exports/storage.ts";
import { drain } from "../../support/fake-runtime.ts";
import { entry, keyValue, mapBackend, open, reversing, send, storedText } from "./support.ts";

const ANN = { namespace: "n:", principal: "ann" };

it("lists the principal's sessions that have entries, mounted or not", async () => {
  const backend = mapBackend();
  const lane = { commands: [entry("s", { seq: 1 })], outbox: [entry("h", { held: true, localMeta: 7 })] };
  const texts = { "n:ann:closed": storedText(lane), "n:ann:empty": storedText(), "n:anna:x": storedText(lane) };
  for (const [key, text] of Object.entries(texts)) backend.items.set(key, await reversing.encode(text));
  await (await open(keyValue(backend, { codec: reversing }))).outbox.enqueue(send("q"));
  const held = { id: "h", protocol: "p", command: { method: "send", params: ["h"] }, ts: 1, durable: true };
  expect(await readOutboxes(backend, { ...ANN, codec: reversing })).toEqual([
    {
      key: "closed",
      entries: [expect.objectContaining({ state: "sending" }), { ...held, state: "held", localMeta: 7 }],
    },
    { key: "own", entries: [expect.objectContaining({ state: "queued" })] },
  ]);
});

it("rejects another principal's record, and options that cannot name a shelf", async () => {
  const backend = mapBackend();
  backend.items.set("n:ann:x", storedText({}, { principal: "bob" }));
  await expect(readOutboxes(backend, ANN)).rejects.toThrow("another principal");
  await expect(readOutboxes(backend, { ...ANN, namespace: "" })).rejects.toThrow("non-empty namespace");
  await expect(readOutboxes(backend, { ...ANN, principal: "" })).rejects.toThrow("non-empty string");
  await expect(readOutboxes({ ...backend, getAllKeys: undefined }, ANN)).rejects.toThrow("getAllKeys");
});

it("follows saves here and elsewhere, reports a failed read, and ends when told", async () => {
  const others = new Set();
  const subscribe = (listener) => {
    others.add(listener);
    return () => others.delete(listener);
  };
  const backend = { ...mapBackend(), subscribe };
  const writeElsewhere = (key, text) => {
    backend.items.set(key, text);
    for (const listener of others) listener(key);
    return drain();
  };
  const [seen, onError] = [[], vi.fn()];
  const unsubscribe = subscribeOutboxes(backend, ANN, (all) => seen.push(all.map(({ key }) => key)), onError);
  await drain();
  const { outbox } = await open(keyValue(backend));
  await outbox.enqueue(send("1"));
  await writeElsewhere("n:ann:tab", storedText({ outbox: [entry("2")] }));
  await writeElsewhere("n:bob:tab", "{}");
  await writeElsewhere("n:ann:tab", "{}");
  unsubscribe();
  await outbox.remove("1");
  await drain();
  expect(seen).toHaveLength(3);
  expect([seen[0], seen[2], onError.mock.calls.length, others.size]).toEqual([[], ["own", "tab"], 1, 0]);
});
