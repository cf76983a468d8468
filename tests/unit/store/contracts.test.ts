import { describeAgentStore } from "../../support/agent-store-contract.ts";
import { describeSessionStorage } from "../../support/session-contract.ts";
import { fillDiskAt, profile } from "../../support/store.ts";

describeAgentStore("The extension's database", async () => (await profile().boot()).localThreads("c"));

describeSessionStorage("The extension's database", { shared: true }, async () => {
  const disk = profile();
  const worker = await disk.boot();
  return {
    breakNextWrite: () => fillDiskAt(1),
    async mount(key) {
      // A sharer lives as long as its worker, but only the sessions of one worker hear each other.
      const life = await disk.boot();
      const storage = worker.outboxes.storage(`c/${key}`);
      return { storage: Object.assign(storage, { owner: life.outboxes.storage("c/-").owner }), unmount: life.stop };
    },
  };
});
