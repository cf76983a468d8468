import { DATABASE } from "../../lib/store/schema.ts";
import { ORIGIN } from "../support/chromium.ts";

/** Sends CDP commands to the extension's worker, for which Playwright has no session. */
async function workerSession({ cdp }) {
  const { targetInfos } = await cdp.send("Target.getTargets");
  const { targetId } = targetInfos.find(({ type, url }) => type === "service_worker" && url.startsWith(ORIGIN));
  const { sessionId } = await cdp.send("Target.attachToTarget", { targetId, flatten: false });
  return async (method, params) => {
    const answer = new Promise((resolve) => cdp.once("Target.receivedMessageFromTarget", resolve));
    await cdp.send("Target.sendMessageToTarget", { sessionId, message: JSON.stringify({ id: 1, method, params }) });
    const { result, error } = JSON.parse((await answer).message);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  };
}

async function heapBytes(send) {
  // What a finalizer lets go of is only collected the next time.
  for (let pass = 0; pass < 2; pass++) await send("HeapProfiler.collectGarbage");
  return (await send("Runtime.getHeapUsage")).usedSize;
}

/** A worker has no count of listeners, but each of its listeners, timers and sockets has a signal. */
async function liveSignals(send) {
  const objectGroup = "gauges";
  const { result } = await send("Runtime.evaluate", { expression: "AbortSignal.prototype", objectGroup });
  const { objects } = await send("Runtime.queryObjects", { prototypeObjectId: result.objectId, objectGroup });
  const functionDeclaration = "function () { return this.length }";
  const count = await send("Runtime.callFunctionOn", { objectId: objects.objectId, functionDeclaration });
  await send("Runtime.releaseObjectGroup", { objectGroup });
  return count.result.value;
}

/** Every record as JSON, by store. The size on disk rises and falls with the browser's own compaction. */
async function storedBytes(name) {
  const database = await new Promise((resolve) => {
    indexedDB.open(name).addEventListener("success", ({ target }) => resolve(target.result));
  });
  const stores = {};
  for (const store of database.objectStoreNames) {
    const records = await new Promise((resolve) => {
      const request = database.transaction(store).objectStore(store).getAll();
      request.addEventListener("success", () => resolve(request.result));
    });
    stores[store] = new Blob([JSON.stringify(records)]).size;
  }
  database.close();
  return stores;
}

/** Returns a function that reads what the panel, the worker and the database hold. */
export async function gaugesOf(sidewire, { page }) {
  const session = await sidewire.context.newCDPSession(page);
  const toPanel = (method) => session.send(method);
  const toWorker = await workerSession(sidewire);
  return async () => {
    const panelHeap = await heapBytes(toPanel);
    const { nodes, jsEventListeners: listeners } = await toPanel("Memory.getDOMCounters");
    const workerHeap = await heapBytes(toWorker);
    const signals = await liveSignals(toWorker);
    const stores = await page.evaluate(storedBytes, DATABASE);
    const stored = Object.values(stores).reduce((sum, bytes) => sum + bytes);
    return { panelHeap, nodes, listeners, workerHeap, signals, stored, stores };
  };
}
