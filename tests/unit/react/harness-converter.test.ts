import { expect, it, onTestFinished, vi } from "vitest";
import { WebSocket } from "ws";
import { THREAD_PROTOCOL } from "../../../lib/agent/protocol.ts";
import { harnessConverter } from "../../../lib/exports/react.ts";
import { serveThreads } from "../../../lib/hosts/node/thread-server.ts";
import { StatewireWebsocket } from "../../../lib/statewire/client/public/transports.ts";
import { manualAgent } from "../../support/agent-thread.ts";
import { mountThread } from "./mount-thread.ts";

/** A thread on the real Node host. */
async function setUp() {
  const agent = manualAgent();
  const server = await serveThreads({ agent, database: ":memory:", token: "key" });
  onTestFinished(() => server.close());
  const headers = { authorization: "Bearer key" };
  const thread = mountThread({
    transport: StatewireWebsocket({ url: `${server.listUrl}/t`, headers, webSocket: WebSocket }),
    offers: [THREAD_PROTOCOL],
    initialState: {},
    converter: harnessConverter,
    capabilities: { edit: true, reload: true },
  });
  const until = (done) => vi.waitUntil(done, { timeout: 30_000, interval: 1 });
  await until(() => !thread.state().isLoading);
  const nextTurn = () => until(() => agent.turns.shift());
  const answer = async (text) => {
    const turn = await nextTurn();
    turn.write("text", text);
    turn.end();
    await until(() => thread.texts().at(-1) === text && !thread.state().isRunning);
  };
  return Object.assign(thread, { nextTurn, answer });
}

it("streams a reply, and leaves the other messages as they were", async () => {
  const thread = await setUp();
  thread.send("hi");
  const turn = await thread.nextTurn();
  turn.write("text", "hel");
  await expect.poll(thread.texts).toEqual(["hi", "hel"]);
  const [question] = thread.state().messages;
  turn.write("text", "lo");
  await expect.poll(thread.texts).toEqual(["hi", "hello"]);
  expect(thread.state().messages[0]).toBe(question);
  expect(thread.state().messages[1].status).toEqual({ type: "running" });
  turn.end();
  await expect.poll(() => thread.state().messages[1].status.type).toBe("complete");
});

it("switches to an older branch and continues it", async () => {
  const thread = await setUp();
  thread.send("q");
  await thread.answer("first");
  thread.aui.thread.message({ index: 1 }).reload();
  await thread.answer("second");
  expect(thread.state().messages[1]).toMatchObject({ branchNumber: 2, branchCount: 2 });
  thread.aui.thread.message({ index: 1 }).switchToBranch({ position: "previous" });
  await expect.poll(thread.texts).toEqual(["q", "first"]);
  thread.send("more");
  await thread.answer("third");
  expect(thread.texts()).toEqual(["q", "first", "more", "third"]);
  expect(thread.errors).toEqual([]);
});

it("edits the first message of a window under its real parent, and loads what is earlier", async () => {
  const thread = await setUp();
  for (let count = 1; count <= 12; count++) {
    thread.send(`q${count}`);
    await thread.answer(`a${count}`);
  }
  expect([thread.texts()[0], thread.state().hasEarlier]).toEqual(["q3", true]);
  await thread.aui.thread.loadEarlier();
  await expect.poll(() => thread.texts().length).toBe(24);
  thread.send("q13");
  await thread.answer("a13");

  const composer = thread.aui.thread.message({ index: 0 }).composer();
  composer.beginEdit();
  composer.setText("edited");
  composer.send();
  await thread.answer("again");
  expect(thread.texts().slice(-3)).toEqual(["a3", "edited", "again"]);
});
