import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { demoAgent } from "../../../lib/agent/demo-agent.ts";
import { openSqliteStore } from "../../../lib/hosts/node/sqlite.ts";
import { openThread } from "../../support/agent-thread.ts";
import { FakeRuntime } from "../../support/fake-runtime.ts";
import { ROOT, scratchFolder } from "../../support/process.ts";

/** Every release must open this file, so it is never made again. */
const FIXTURE = join(ROOT, "tests/fixtures/host-format-1.db");

async function open(id) {
  const folder = scratchFolder("format");
  copyFileSync(FIXTURE, join(folder, "threads.db"));
  const store = await openSqliteStore(join(folder, "threads.db"));
  onTestFinished(() => {
    store.close();
    rmSync(folder, { recursive: true });
  });
  const runtime = new FakeRuntime(2);
  return openThread(demoAgent(runtime), { store, runtime, id });
}

it("opens a format 1 thread that crashed on its second branch, with a message queued", async () => {
  const { thread, state, texts, store, listing } = await open("crashed");
  expect(await texts()).toEqual(["Second try", "Half a reply 😀"]);
  expect(await thread.transcript.childrenOf(0)).toMatchObject([{ id: "u1" }, { id: "u2" }]);
  expect(state()).toMatchObject({ settings: { system: "Be brief." }, run: { status: "error", queue: [{ id: "u3" }] } });
  expect(await store.watermark("crashed", "client")).toBe(4);
  expect(
    listing.rows
      .get()
      .map(({ title }) => title)
      .sort(),
  ).toEqual(["First try", "Show me the tour"]);
});

it("answers an approval that a format 1 thread waits for", async () => {
  const { call, state, runtime, texts } = await open("approval");
  await call("run/input", { requestId: state().run.inputRequests[0].id, response: { decision: "approve" } });
  await runtime.advance(10_000);
  expect((await texts())[1]).toContain("The die shows");
});
