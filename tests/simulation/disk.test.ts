import { onTestFinished } from "vitest";
import { openStore } from "../../lib/store/store.ts";
import { describeAgentStore } from "../support/agent-store-contract.ts";
import { FakeLocks } from "../support/fake-locks.ts";
import { FakeRuntime } from "../support/fake-runtime.ts";
import { Disk, IDB_GLOBALS } from "./world/indexed-db.ts";
import { Process, World } from "./world/world.ts";

Object.assign(globalThis, IDB_GLOBALS);

describeAgentStore("The store on the simulation's disk", async () => {
  const world = Object.assign(new World(1, {}), { after: (_ms, run) => setImmediate(run) });
  const life = new AbortController();
  onTestFinished(() => life.abort());
  const indexedDB = new Disk().factory(new Process(world, "worker"));
  const store = await openStore({ indexedDB, locks: new FakeLocks(), runtime: new FakeRuntime(), signal: life.signal });
  return store.localThreads("c");
});
