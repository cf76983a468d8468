import { expect, test } from "vitest";
import { editEntry } from "../../../lib/worker/threads/entries.ts";
import { outcomeUnknown } from "../../support/fake-hub/errors.ts";
import { openThread } from "../appwire/harness.ts";

test("a hub is not asked to replay a message in doubt that has been reworded", async () => {
  const { hub, thread, session, settle, sent } = await openThread();
  hub.refuse("turn/start", outcomeUnknown(), 7);
  const id = await thread.send("one");
  await thread.send("two");
  await settle(60_000);
  await editEntry(thread.outbox, id, "reworded", "new");
  await settle();
  expect(thread.entries).toEqual(["outcome-unknown", "queued"]);
  await thread.outbox.release("new");
  await settle();
  expect(session.said).toEqual(["reworded", "two"]);
  expect(sent("turn/start")[7].clientMutationId).not.toBe(sent("turn/start")[0].clientMutationId);
});
