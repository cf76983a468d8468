import "fake-indexeddb/auto";
import { IDBFactory } from "fake-indexeddb";
import { wrap } from "idb";
import { onTestFinished, vi } from "vitest";
import { openStore } from "../../lib/store/store.ts";
import { FakeLocks } from "./fake-locks.ts";
import { FakeRuntime } from "./fake-runtime.ts";

/** An empty profile. Each `boot` is a new worker on it. */
export function profile(options = {}) {
  const indexedDB = new IDBFactory();
  const locks = new FakeLocks();
  const runtime = new FakeRuntime();
  const problems = [];
  return {
    indexedDB,
    runtime,
    problems,
    async boot() {
      const life = new AbortController();
      onTestFinished(() => life.abort());
      const onProblem = (problem) => problems.push(problem);
      const store = await openStore({ indexedDB, locks, runtime, signal: life.signal, onProblem, ...options });
      return { ...store, stop: () => life.abort() };
    },
    /** The database itself, to look behind the store or to damage it. */
    async raw(work) {
      const database = await wrap(indexedDB.open("sidewire"));
      return work(database).finally(() => database.close());
    },
    /** Every record, by store. */
    dump() {
      return this.raw(async (database) => {
        const names = [...database.objectStoreNames];
        return Object.fromEntries(await Promise.all(names.map(async (name) => [name, await database.getAll(name)])));
      });
    },
  };
}

/** Fails the transaction that makes the `nth` put from now, as a full disk does. Tells whether it came to that. */
export function fillDiskAt(nth) {
  const { put } = IDBObjectStore.prototype;
  let left = nth;
  const spy = vi.spyOn(IDBObjectStore.prototype, "put").mockImplementation(function (...args) {
    const request = put.apply(this, args);
    if (--left === 0) request.addEventListener("success", () => this.transaction._abort("QuotaExceededError"));
    return request;
  });
  onTestFinished(() => spy.mockRestore());
  return () => {
    spy.mockRestore();
    return left <= 0;
  };
}

/** The names of the stores that `work` calls `method` on, once for each call. */
export async function requestsOf(method, work) {
  const spy = vi.spyOn(IDBObjectStore.prototype, method);
  await work();
  const names = spy.mock.contexts.map(({ name }) => name);
  spy.mockRestore();
  return names;
}

export const threadRow = (key, fields = {}) => ({ key, archived: false, updatedAt: 1, ...fields });

export const message = (seq, text = `text ${seq}`, fields = {}) => ({
  id: `m${seq}`,
  parentId: seq > 1 ? `m${seq - 1}` : null,
  seq,
  role: "user",
  parts: [{ type: "text", text }],
  ...fields,
});

export const range = (from, to) => Array.from({ length: to - from + 1 }, (_, i) => from + i);

export const windowOf = (messages, more = {}) => ({ messages, more: { before: false, after: false, ...more } });
