import { expect, test } from "vitest";
import { createSession } from "../../../lib/appwire/driver/creation.ts";
import { INTENT_LANE } from "../../../lib/model/intent.ts";
import { Cell } from "../../../lib/model/watchable.ts";
import { memoryStorage } from "../../../lib/outbox/memory.ts";
import { Outbox } from "../../../lib/outbox/outbox.ts";
import { Documents } from "../../../lib/statewire/client/documents.ts";
import { Windows } from "../../../lib/worker/backends/statewire/windows.ts";
import { drain, FakeRuntime } from "../../support/fake-runtime.ts";

const { signal } = new AbortController();

const outcomeOf = (promise) => Promise.race([promise, drain().then(() => "still waiting")]);

test("a settled message does not wait for a window that closed unanswered", async () => {
  const windows = new Windows({ documents: Documents.EMPTY, setContext() {} });
  const view = new AbortController();
  windows.open({ ns: "main", before: 20 }, view.signal);
  const answered = windows.answered(signal).then(() => "done");
  expect(await outcomeOf(answered)).toBe("still waiting");
  view.abort();
  expect(await outcomeOf(answered)).toBe("done");
});

test("a hub's new link takes the session that the link before it was settling", async () => {
  const outbox = await Outbox.open(memoryStorage(), new FakeRuntime());
  const command = { method: "thread/create", params: [{}] };
  const id = await outbox.enqueue({ protocol: INTENT_LANE, command, localMeta: { created: "local:made" } });
  const connectingHub = { link: new Cell({ status: "connecting" }) };
  const ref = createSession(connectingHub, undefined, { outbox }, signal);
  await outbox.settle(id);
  expect(await outcomeOf(ref)).toBe("local:made");
});
