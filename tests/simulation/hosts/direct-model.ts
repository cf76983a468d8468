import { parseThreadKey } from "../../../lib/model/thread.ts";
import { modelDrivers } from "../../../lib/worker/backends/model/driver.ts";
import { scriptedAgent } from "./agent.ts";
import { storedThread } from "./stored-threads.ts";

/** Our thread host inside the worker, which shares its disk and its deaths. */
export function directModel(_world, observer) {
  let rotations = 0;
  return {
    connection: () => ({ kind: "openai", name: "Model", address: "localhost:2", token: `token-${rotations}` }),
    drivers: (worker, store) =>
      modelDrivers({
        runtime: worker.runtime,
        storeFor: store.localThreads,
        fetchFor: () => scriptedAgent(worker, observer),
      }),
    onCommit(disk, changed) {
      if (!changed.has("localThreads") && !changed.has("localMessages")) return;
      const threads = disk.tables.get("localThreads").rows.map(({ key, value }) => {
        const messages = disk.values("localMessages").flatMap(({ thread, message }) => (thread === key ? message : []));
        return storedThread(parseThreadKey(key).id, value, messages);
      });
      observer.hostHas(threads);
    },
    faults: { "token changes": () => rotations++ },
  };
}
