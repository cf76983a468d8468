import { expect, test } from "vitest";
import { describeBackend, openBackend } from "../support/backend-contract.ts";
import { DATES, startPythonHost } from "../support/python.ts";

for (const date of DATES) {
  const start = ({ model }) => startPythonHost({ date, model });
  describeBackend(`upstream's Python host at ${date}`, start, (peers) => {
    test("holds a message that a restarted host may have run, and those behind it wait", async () => {
      const thread = await openBackend(peers.host);
      await thread.send("first");
      await thread.rests();
      thread.deaf = true;
      const next = peers.model.next();
      await thread.send("uncertain");
      await next;
      await thread.send("behind");
      await peers.host.stop("SIGKILL");
      await peers.host.start();
      thread.deaf = false;
      thread.link.reconnect();
      await expect
        .poll(() => thread.outbox.entries)
        .toMatchObject([{ state: "held", localMeta: { problem: { code: "outcome-unknown" } } }, { state: "queued" }]);

      await thread.outbox.release(thread.outbox.entries[0].id);
      await thread.rests();
      expect(thread.asked()).toEqual(["uncertain", "behind"]);
    });
  });
}
