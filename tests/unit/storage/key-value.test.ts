import { describe, expect, it, vi } from "vitest";
import { LocalStorageComposerDrafts, LocalStorageSession } from "../../../lib/exports/local-storage.ts";
import { IndexedDbSession, MemorySessionStorage, sessionNamespace } from "../../../lib/exports/storage.ts";
import { entry, keyValue, mapBackend, mount, open, reversing, send, storedText, stubPage } from "./support.ts";

describe.each([
  ["KeyValueSessionStorage", (principal) => keyValue(mapBackend(), { principal })],
  ["MemorySessionStorage", (principal) => MemorySessionStorage({ principal, scope: "s" })],
  ["IndexedDbSession", (principal) => IndexedDbSession({ principal, key: "k" })],
  ["LocalStorageSession", (principal) => LocalStorageSession({ principal, threadId: "t" })],
  ["LocalStorageComposerDrafts", (principal) => LocalStorageComposerDrafts({ principal, threadId: "t" })],
])("the principal of %s", (_name, element) => {
  it("must be given, and cannot change", () => {
    stubPage();
    for (const missing of ["", undefined]) expect(() => mount(element(missing))).toThrow("non-empty");
    const { storage, update } = mount(element("ann"));
    expect(update(element("ann"))).toBe(storage);
    expect(() => update(element("bob"))).toThrow("principal cannot change");
  });
});

it("keeps principals' memory sessions apart", async () => {
  const { outbox } = await open(MemorySessionStorage({ principal: "a", scope: "b:c" }));
  await outbox.enqueue(send("1"));
  expect(mount(MemorySessionStorage({ principal: "a:b", scope: "c" })).storage.load()).toBeNull();
});

it("stores format 6 under the namespace, the encoded principal and the key", async () => {
  const backend = mapBackend();
  const { outbox } = await open(keyValue(backend, { principal: "a:b@c" }));
  await outbox.enqueue(send("1"));
  expect(sessionNamespace("n:", "a:b@c")).toBe("n:a%3Ab%40c:");
  expect(JSON.parse(backend.items.get("n:a%3Ab%40c:own"))).toMatchObject({ format: 6, principal: "a:b@c" });
});

it("hydrates at once from a synchronous backend, unless there is a codec", async () => {
  const backend = mapBackend();
  backend.items.set("n:ann:own", storedText());
  const { storage } = mount(keyValue(backend));
  expect([storage.ready, storage.load().clientId]).toEqual([undefined, "client"]);

  backend.items.set("n:ann:coded", await reversing.encode(storedText()));
  const coded = mount(keyValue(backend, { key: "coded", codec: reversing })).storage;
  expect(coded.load()).toBeNull();
  await coded.ready;
  expect(coded.load().clientId).toBe("client");
});

it("waits for an earlier mount's last write before it hydrates", async () => {
  const backend = mapBackend({ async: true });
  const first = await open(keyValue(backend));
  first.storage.save({ clientId: "late", lanes: {} });
  first.unmount();
  expect((await open(keyValue(backend))).outbox.clientId).toBe("late");
});

it("is a new session for a new key, and calls the latest callbacks", () => {
  const [backend, onEvict] = [mapBackend(), vi.fn()];
  const { storage, update } = mount(keyValue(backend));
  update(keyValue(backend, { onEvict })).onEvict({ reason: "inbox", dropped: [] });
  expect(onEvict.mock.calls).toEqual([[{ key: "own", reason: "inbox", dropped: [] }]]);
  expect(update(keyValue(backend, { key: "other" }))).not.toBe(storage);
});

it.each([
  ["another principal's", storedText({ outbox: [entry("1")] }, { principal: "bob" }), "another principal"],
  ["a malformed", storedText({ outbox: [{ id: 1 }] }), "malformed"],
  ["a null", "null", "malformed"],
  ["a newer", storedText({}, { format: 7 }), "has format 7"],
  ["an undecodable", storedText(), "wrong key", reversing],
])("fails on %s record, reports it and leaves it", async (_name, text, message, codec) => {
  const [backend, onError] = [mapBackend(), vi.fn()];
  backend.items.set("n:ann:own", text);
  await expect(open(keyValue(backend, { onError, codec }))).rejects.toThrow(message);
  await expect.poll(() => onError.mock.calls.length).toBe(1);
  expect(backend.items.get("n:ann:own")).toBe(text);
});

it.each(["", '{"format":6,"princ'])("reads %j as absent, says so once, and replaces it", async (text) => {
  const [backend, onEvict] = [mapBackend(), vi.fn()];
  backend.items.set("n:ann:own", text);
  const { outbox, storage } = await open(keyValue(backend, { onEvict }));
  expect(await storage.read()).toBeNull();
  await outbox.enqueue(send("1"));
  expect(onEvict.mock.calls).toEqual([[{ key: "own", reason: "corrupt", dropped: [] }]]);
  expect(JSON.parse(backend.items.get("n:ann:own")).clientId).toBe(outbox.clientId);
});

it("reports a failed write", async () => {
  const onError = vi.fn();
  const failure = new Error("broken");
  const { outbox } = await open(keyValue({ ...mapBackend(), setItem: () => Promise.reject(failure) }, { onError }));
  await expect(outbox.enqueue(send("1"))).rejects.toBe(failure);
  expect(onError.mock.calls).toEqual([[failure]]);
});

it.each([
  [{ limits: { outboxEntries: 0 } }, "positive integer"],
  [{ limits: { recordBytes: 1.5 } }, "positive integer"],
  [{ limits: { totalBytes: 9 }, backend: { getItem: () => null } }, "getAllKeys"],
  [{ retention: {}, namespace: "" }, "non-empty namespace"],
])("refuses the options %j", (options, message) => {
  expect(() => mount(keyValue(mapBackend(), options))).toThrow(message);
});
