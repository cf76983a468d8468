import { onTestFinished } from "vitest";
import { Listing } from "../../lib/agent/listing.ts";
import { COMMANDS } from "../../lib/agent/thread/commands.ts";
import { Thread } from "../../lib/agent/thread/thread.ts";
import { openSqliteStore } from "../../lib/hosts/node/sqlite.ts";
import { textOf } from "../../lib/model/message.ts";
import { FakeRuntime } from "./fake-runtime.ts";

export const userMessage = (id, text = id, extra = {}) => ({
  id,
  role: "user",
  parts: [{ type: "text", text }],
  ...extra,
});

export const filePart = (filename, mediaType, content) => ({
  type: "file",
  filename,
  mediaType,
  url: `data:${mediaType};base64,${Buffer.from(content).toString("base64")}`,
});

/** An agent whose turns the test writes and ends. */
export function manualAgent() {
  const agent = {
    turns: [],
    get turn() {
      return agent.turns.at(-1);
    },
    capabilities: async () => ["text-files"],
    models: async () => [{ id: "manual" }],
    reply: (turn) => new Promise((end, fail) => agent.turns.push({ ...turn, end, fail })),
  };
  return agent;
}

/** A thread without a wire. Loading another on the same store is a restart after a crash. */
export async function openThread(agent, { store, runtime = new FakeRuntime(), id = "t" } = {}) {
  if (!store) {
    store = await openSqliteStore(":memory:");
    onTestFinished(store.close);
  }
  const listing = await Listing.open(store, runtime);
  const thread = await Thread.load(id, { store, listing, agent, runtime });
  const call = (method, params = {}, watermarks = []) =>
    thread.command(COMMANDS[method], { runId: "r", ...params }, watermarks);
  const state = () => thread.snapshot.get();
  const branch = async () => (await thread.transcript.stretch(state().head?.seq ?? 0, 200, 0)).messages;
  const until = (done) =>
    new Promise((resolve) => {
      const check = () => {
        if (!done(state())) return;
        stop();
        resolve(state());
      };
      const stop = thread.snapshot.subscribe(check);
      check();
    });
  const send = (message, params = {}) =>
    call("run/send", {
      message: typeof message === "string" ? userMessage(message) : message,
      runAnchorMessageId: state().head?.id ?? null,
      ...params,
    });
  const settled = () => until(({ run }) => run?.status !== "running");
  return {
    ...{ thread, store, listing, runtime, call, state, branch, until, send, settled },
    texts: async () => (await branch()).map(textOf),
    queues: () => [state().run.steerQueue, state().run.queue].map((queue) => queue.map((message) => message.id)),
    /** Sends, and waits for the run to end or halt. */
    ask: (message) => send(message).then(settled),
  };
}
