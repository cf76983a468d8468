import "fake-indexeddb/auto";
import { createTapRoot, flushTapSync, useResource } from "@assistant-ui/tap";
import { IDBFactory } from "fake-indexeddb";
import { useState } from "react";
import { onTestFinished, vi } from "vitest";
import { KeyValueSessionStorage } from "../../../lib/exports/storage.ts";
import { Outbox } from "../../../lib/outbox/outbox.ts";
import { FakeLocks } from "../../support/fake-locks.ts";
import { drain, FakeRuntime } from "../../support/fake-runtime.ts";

/** Mounts a resource outside React. `update` renders it again from another element. */
export function mount(element) {
  let setElement;
  const root = createTapRoot(() => {
    const [current, set] = useState(element);
    setElement = set;
    return useResource(current);
  });
  onTestFinished(root.unmount);
  const update = (next) => {
    flushTapSync(() => setElement(next));
    return root.getValue();
  };
  return { storage: root.getValue(), unmount: root.unmount, update };
}

export const quotaError = () => new DOMException("full", "QuotaExceededError");

/** A backend on a Map. It refuses a write that would take it past `capacity` characters. */
export function mapBackend({ async = false } = {}) {
  const items = new Map();
  const answer = (work) => (async ? drain().then(work) : work());
  const backend = {
    items,
    capacity: Number.POSITIVE_INFINITY,
    size: () => [...items.values()].join("").length,
    getItem: (key) => answer(() => items.get(key) ?? null),
    setItem: (key, value) =>
      answer(() => {
        if (backend.size() - (items.get(key)?.length ?? 0) + value.length > backend.capacity) throw quotaError();
        items.set(key, value);
      }),
    removeItem: (key) => answer(() => void items.delete(key)),
    getAllKeys: () => answer(() => [...items.keys()]),
  };
  return backend;
}

/** Gives the test a page's storage and locks. */
export function stubPage() {
  const { items, getItem, setItem, removeItem } = mapBackend();
  const localStorage = {
    items,
    getItem,
    setItem,
    removeItem,
    key: (index) => [...items.keys()][index],
    get length() {
      return items.size;
    },
  };
  const events = new EventTarget();
  const locks = new FakeLocks();
  vi.stubGlobal("localStorage", localStorage);
  vi.stubGlobal("navigator", { locks });
  vi.stubGlobal("indexedDB", new IDBFactory());
  vi.stubGlobal("addEventListener", events.addEventListener.bind(events));
  vi.stubGlobal("removeEventListener", events.removeEventListener.bind(events));
  onTestFinished(() => vi.unstubAllGlobals());
  const writeElsewhere = (key, value) => {
    items.set(key, value);
    events.dispatchEvent(Object.assign(new Event("storage"), { key, storageArea: localStorage }));
  };
  return { localStorage, locks, writeElsewhere };
}

export const keyValue = (backend, options) =>
  KeyValueSessionStorage({ backend, namespace: "n:", principal: "ann", key: "own", ...options });

export async function open(element) {
  const mounted = mount(element);
  return { ...mounted, outbox: await Outbox.open(mounted.storage, new FakeRuntime()) };
}

export const send = (id, text = id) => ({ id, protocol: "p", command: { method: "send", params: [text] } });

export const entry = (id, fields) => ({ id, method: "send", params: [id], ts: 1, rank: 1, ...fields });

export const storedText = (lane = {}, fields = {}) =>
  JSON.stringify({
    format: 6,
    principal: "ann",
    savedAt: Date.now(),
    clientId: "client",
    lanes: { p: { nextSeq: 1, commands: [], ...lane } },
    ...fields,
  });

export const reversing = {
  encode: async (plain) => [...plain].reverse().join(""),
  decode: async (stored) => {
    if (!stored.startsWith("}")) throw new Error("wrong key");
    return [...stored].reverse().join("");
  },
};
