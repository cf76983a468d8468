import { describe, expect, it, onTestFinished, vi } from "vitest";
import {
  LocalStorageComposerDrafts,
  LocalStorageSession,
  localStorageSessionBackend,
  localStorageSessionNamespace,
} from "../../../lib/exports/local-storage.ts";
import { IndexedDbSession, indexedDbBackend, readOutboxes } from "../../../lib/exports/storage.ts";
import { drain } from "../../support/fake-runtime.ts";
import { entry, mount, open, send, storedText, stubPage } from "./support.ts";

const THREAD = { principal: "ann", threadId: "t/1" };
const heldWithin = (locks, lock) => lock(async () => (await locks.query()).held.map(({ name }) => name));

it.each([
  ["indexedDB", IndexedDbSession],
  ["navigator", IndexedDbSession],
  ["localStorage", LocalStorageSession],
  ["navigator", LocalStorageSession],
  ["localStorage", LocalStorageComposerDrafts],
])("names %s when it is missing", (name, resource) => {
  stubPage();
  vi.stubGlobal(name, undefined);
  expect(() => mount(resource({ ...THREAD, key: "k" }))).toThrow(`needs ${name}`);
});

it("keeps an IndexedDbSession in the default database and namespace", async () => {
  const { locks } = stubPage();
  const { outbox, storage } = await open(IndexedDbSession({ principal: "ann", key: "k" }));
  await outbox.enqueue(send("1"));
  expect(indexedDbBackend("statewire")).toBe(indexedDbBackend("statewire"));
  const options = { namespace: "statewire-session:", principal: "ann" };
  expect(await readOutboxes(indexedDbBackend("statewire"), options)).toMatchObject([{ key: "k" }]);
  const held = await heldWithin(locks, (work) => storage.lock(work));
  expect(held).toContain("statewire-session-lock:statewire:statewire-session:ann:k");
});

describe("LocalStorageSession", () => {
  const KEY = "aui:statewire-session:ann:t%2F1";
  const LOCK = "aui:statewire-session-lock:ann:t%2F1";
  const announce = (locks, version) => void locks.request(`${LOCK}@${version}`, () => new Promise(() => {}));

  it("uses its documented key, locks and backend", async () => {
    const { localStorage, locks } = stubPage();
    const { outbox, storage } = await open(LocalStorageSession(THREAD));
    await outbox.enqueue(send("1"));
    expect([...localStorage.items.keys()]).toEqual([KEY]);
    expect(await heldWithin(locks, (work) => storage.lock(work))).toContain(LOCK);
    expect(await heldWithin(locks, (work) => storage.notifyLock(work))).toContain(`statewire-notify:${KEY}`);
    const options = { namespace: localStorageSessionNamespace, principal: "ann" };
    expect(await readOutboxes(localStorageSessionBackend, options)).toMatchObject([{ key: "t%2F1" }]);
  });

  it("does not write over another tab's write that has yet to arrive", async () => {
    const { locks, writeElsewhere } = stubPage();
    const { outbox } = await open(LocalStorageSession(THREAD));
    const savedAt = Date.now() + 1000;
    announce(locks, savedAt);
    const writing = outbox.enqueue(send("ours"));
    await drain();
    writeElsewhere(KEY, storedText({ outbox: [entry("theirs")] }, { savedAt }));
    await writing;
    expect(outbox.entries.map(({ id }) => id)).toEqual(["theirs", "ours"]);
  });

  it("waits only once for a write that never arrives", async () => {
    const { locks } = stubPage();
    const { outbox } = await open(LocalStorageSession(THREAD));
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    onTestFinished(() => vi.useRealTimers());
    announce(locks, Date.now() + 1e6);
    const writing = outbox.enqueue(send("1"));
    await drain();
    await Promise.all([vi.advanceTimersByTimeAsync(2000), writing]);
    await outbox.enqueue(send("2"));
    expect(outbox.entries).toHaveLength(2);
  });
});

describe("LocalStorageComposerDrafts", () => {
  const KEY = "aui:composer-draft:ann:t%2F1";
  const DAY_MS = 86_400_000;
  const aged = (ms) => JSON.stringify({ text: "t", attachments: [], savedAt: Date.now() - ms });

  it("stores a draft at once, and deletes an empty or cleared one", () => {
    const { items } = stubPage().localStorage;
    const { storage } = mount(LocalStorageComposerDrafts(THREAD));
    const attachment = { id: "a", name: "a.txt", content: [{ type: "text", text: "a" }] };
    storage.write({ text: "hi", attachments: [{ ...attachment, file: new Blob() }] });
    expect([...items.keys()]).toEqual([KEY]);
    expect(mount(LocalStorageComposerDrafts(THREAD)).storage.read()).toEqual({ text: "hi", attachments: [attachment] });
    storage.write({ text: "", attachments: [] });
    expect(items.size).toBe(0);
    storage.write({ text: "again", attachments: [] });
    storage.clear();
    expect([items.size, storage.read()]).toEqual([0, undefined]);
  });

  it.each([
    [{}, 50],
    [{ max: 3 }, 3],
    [{ ttl: 4.5 * 60_000 }, 5],
    [{ max: 99 }, 60],
  ])("with %j keeps the principal's newest %i sound drafts", (options, count) => {
    const { items } = stubPage().localStorage;
    const others = ["aui:composer-draft:bob:old", "aui:composer-draft:unscoped"];
    for (const key of [...others, KEY]) items.set(key, aged(8 * DAY_MS));
    items.set("aui:composer-draft:ann:torn", "{").set("aui:composer-draft:ann:odd", '{"text":1}');
    const own = Array.from({ length: 60 }, (_, minutes) => `aui:composer-draft:ann:${minutes}`);
    for (const [minutes, key] of own.entries()) items.set(key, aged(minutes * 60_000));
    expect(mount(LocalStorageComposerDrafts({ ...THREAD, ...options })).storage.read()).toBeUndefined();
    expect([...items.keys()]).toEqual([...others, ...own.slice(0, count)]);
  });
});
