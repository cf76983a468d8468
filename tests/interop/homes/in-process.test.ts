import "fake-indexeddb/auto";
import { IDBFactory } from "fake-indexeddb";
import { describe, expect } from "vitest";
import { ThreadHost } from "../../../lib/agent/thread-host.ts";
import { bearerGate } from "../../../lib/hosts/bearer.ts";
import { agentFromEnvironment } from "../../../lib/hosts/environment.ts";
import { systemRuntime } from "../../../lib/io/runtime.ts";
import { openStore } from "../../../lib/store/store.ts";
import { FakeLocks } from "../../support/fake-locks.ts";
import { MODEL } from "../../support/model-server.ts";
import { attach } from "../../unit/statewire-host/peer.ts";
import { conformance } from "./conformance.ts";

async function start({ model }) {
  const profile = { indexedDB: new IDBFactory(), locks: new FakeLocks(), runtime: systemRuntime, onProblem() {} };
  const { agent } = agentFromEnvironment({ OPENAI_BASE_URL: model.url, SIDEWIRE_MODEL: MODEL });
  let power;
  const home = {
    token: "test-token",
    /** The old host is not closed: it only loses its database, as a killed worker does. */
    async restart() {
      power?.abort();
      power = new AbortController();
      const store = (await openStore({ ...profile, signal: power.signal })).localThreads("local");
      home.host = new ThreadHost({ store, agent, authorize: bearerGate(home.token) });
    },
    dispose: () => home.host.close().then(() => power.abort()),
  };
  await home.restart();
  return home;
}

async function dial({ host }, threadId, clientId, headers) {
  const peer = await attach(threadId === null ? host.list : host.thread(threadId), clientId, { headers });
  await expect.poll(() => peer.packets).not.toEqual([]);
  return peer;
}

describe("the thread host in process, on IndexedDB", () => conformance(start, { "a local socket": dial }));
