import { vi } from "vitest";
import { LocalStorageSession } from "../../../lib/exports/local-storage.ts";
import { IndexedDbSession, MemorySessionStorage } from "../../../lib/exports/storage.ts";
import { describeSessionStorage } from "../../support/session-contract.ts";
import { fillDiskAt } from "../../support/store.ts";
import { keyValue, mapBackend, mount, reversing, stubPage } from "./support.ts";

const breakOnce = (backend) => () =>
  vi.spyOn(backend, "setItem").mockImplementationOnce(() => {
    throw new Error("broken");
  });

describeSessionStorage("MemorySessionStorage", { durable: false }, () => {
  const principal = crypto.randomUUID();
  return { mount: (scope) => mount(MemorySessionStorage({ principal, scope })) };
});

for (const [name, async, codec] of [
  ["a synchronous backend", false],
  ["an asynchronous backend", true],
  ["a codec", false, reversing],
]) {
  describeSessionStorage(`KeyValueSessionStorage with ${name}`, {}, () => {
    const backend = mapBackend({ async });
    return { mount: (key) => mount(keyValue(backend, { key, codec })), breakNextWrite: breakOnce(backend) };
  });
}

describeSessionStorage("IndexedDbSession", { shared: true }, () => {
  stubPage();
  const database = crypto.randomUUID();
  return {
    mount: (key) => mount(IndexedDbSession({ database, principal: "ann", key })),
    breakNextWrite: () => fillDiskAt(1),
  };
});

describeSessionStorage("LocalStorageSession", { shared: true }, () => ({
  mount: (threadId) => mount(LocalStorageSession({ principal: "ann", threadId })),
  breakNextWrite: breakOnce(stubPage().localStorage),
}));
