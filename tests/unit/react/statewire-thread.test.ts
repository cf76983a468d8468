import { fromThreadMessageLike } from "@assistant-ui/core/internal";
import { resource } from "@assistant-ui/tap";
import { describe, expect, it, vi } from "vitest";
import { runsMaterialize } from "../../../lib/exports/react.ts";
import { StatewireOver } from "../../../lib/statewire/client/public/transports.ts";
import { userMessage } from "../../support/agent-thread.ts";
import { ScriptedTransport } from "../../support/scripted-transport.ts";
import { mountThread } from "./mount-thread.ts";

const running = (more) => ({ runId: "r", epoch: 3, status: "running", queue: [], steerQueue: [], ...more });
const reply = (id, custom) => ({ id, role: "assistant", parts: [{ type: "text", text: id }], metadata: custom });

/** A host that keeps its messages in one document, played by the test. */
async function setUp({ messages = [], runs = [], attach = true, ...options } = {}) {
  const host = new ScriptedTransport();
  const thread = mountThread({
    transport: StatewireOver({ transport: host }),
    initialState: { messages: [] },
    converter: (state) => ({
      messages: state.messages.map(({ id, role, parts, metadata }) =>
        fromThreadMessageLike({ role, content: parts, metadata: { custom: { ...metadata } } }, id, {
          type: "complete",
        }),
      ),
    }),
    ...options,
  });
  const statements = () => host.last.frames.flatMap(({ cmd = [] }) => cmd);
  if (attach) {
    await host.hello({ value: { messages, runs } });
    await expect.poll(() => thread.state().isLoading).toBe(false);
  }
  /** The statement with this sequence number, as `[method, params]`. */
  const sent = async (seq) => {
    const { method, params } = await vi.waitUntil(() => statements().find((statement) => statement.seq === seq));
    return [method, params[0]];
  };
  return Object.assign(thread, { host, sent });
}

const materialize = (draft) => runsMaterialize(draft, { append: (message) => draft.messages.push(message) });

describe("status", () => {
  it("is loading until the attach, unless the initial state has runs", async () => {
    expect((await setUp({ attach: false })).extras().status).toBe("loading");
    const ready = await setUp({ attach: false, initialState: { messages: [], runs: [] } });
    expect(ready.extras().status).toBe("ready");
  });

  it("follows the run, and then the connection", async () => {
    const connections = [];
    const thread = await setUp({ runs: [running()], onConnectionChange: ({ status }) => connections.push(status) });
    expect(thread.state().isRunning).toBe(true);
    await thread.host.packet({ fin: { reason: "gone" } });
    await expect.poll(() => thread.extras().status).toBe("disconnected");
    expect(connections).toEqual(["connecting", "connected", "stopped"]);
  });
});

describe("a send", () => {
  it("starts a run at once, and shows in the messages only with materialize", async () => {
    for (const [options, texts] of [
      [{}, []],
      [{ materialize }, ["hi"]],
    ]) {
      const thread = await setUp(options);
      thread.send("hi");
      await expect.poll(() => thread.state().isRunning).toBe(true);
      expect(thread.texts()).toEqual(texts);
      expect(await thread.sent(1)).toMatchObject([
        "run/enqueue",
        { runAnchorMessageId: null, message: { role: "user" } },
      ]);
    }
  });

  it("joins the live run's queue or its steer lane", async () => {
    const thread = await setUp({ messages: [userMessage("a")], runs: [running()] });
    thread.send("later");
    thread.send("now", { steer: true });
    expect(await thread.sent(1)).toMatchObject(["run/enqueue", { runId: "r", runAnchorMessageId: "a" }]);
    expect(await thread.sent(2)).toMatchObject(["run/steer", { runId: "r" }]);
    await expect.poll(() => thread.state().composer.queue.map(({ prompt }) => prompt)).toEqual(["now", "later"]);
  });

  it("uses run/send from the first time that the host does not know the older method", async () => {
    const thread = await setUp();
    thread.send("one");
    await thread.sent(1);
    await thread.host.answer(1, "rejected", { code: "unknown-command" });
    expect(await thread.sent(2)).toMatchObject(["run/send", { behavior: "queue" }]);
    thread.send("two");
    expect((await thread.sent(3))[0]).toBe("run/send");
    expect(thread.errors).toEqual([]);
  });

  it("that is refused leaves the run and returns to the composer", async () => {
    const thread = await setUp({ materialize });
    thread.send("hi");
    await thread.sent(1);
    await thread.host.answer(1, "rejected", { payload: { reason: "queue-full" } });
    await expect.poll(() => thread.state().composer.text).toBe("hi");
    expect([thread.texts(), thread.state().isRunning]).toEqual([[], false]);
    expect(thread.errors).toMatchObject([{ failure: { fate: "rejected" } }]);
  });

  it("that is held is listed, and starts no run", async () => {
    const thread = await setUp();
    const params = [{ runId: "r", message: userMessage("m") }];
    thread
      .extras()
      .outbox.insert({ protocol: "default", command: { method: "run/send", params }, held: true, localMeta: 7 });
    await expect.poll(() => thread.extras().runs).toMatchObject({ runId: null, held: [{ id: "m", localMeta: 7 }] });
  });
});

it("gives the converter the pending commands, and folds the application's own after the run's", async () => {
  const changes = [];
  const thread = await setUp({
    optimistic(draft) {
      draft.seen = draft.status;
    },
    converter: ({ seen }, { pendingCommands, isSending }) => ({
      messages: [],
      state: { seen, isSending, pending: pendingCommands.map(({ type }) => type) },
    }),
    onCommandChange: ({ status }) => void changes.push(status),
  });
  thread.send("hi");
  await expect.poll(() => thread.extras().state).toEqual({ seen: "running", isSending: true, pending: ["run/send"] });
  await thread.sent(1);
  await thread.host.answer(1, "result");
  await expect.poll(() => thread.extras().state).toEqual({ isSending: false, pending: [] });
  expect(changes.at(-1)).toBe("settled");
});

it("stops with the payload, and takes what the agent gave back into an empty composer", async () => {
  const queue = ["a", "b", "c"].map((id) => userMessage(id));
  const thread = await setUp({ runs: [running({ queue })], stopPayload: () => ({ reason: "bored", runId: "other" }) });
  thread.aui.thread.cancelRun();
  expect(await thread.sent(1)).toEqual(["run/stop", { reason: "bored", runId: "r", epoch: 3 }]);
  await thread.host.answer(1, "result", { payload: queue });
  await thread.sent(4);
  await thread.host.answer(2, "result");
  await thread.host.answer(3, "rejected");
  await thread.host.answer(4, "result");
  await expect.poll(() => thread.state().composer.text).toBe("a\n\nc");
  expect(thread.errors).toHaveLength(1);
});

it("refuses a stop payload that is not a plain object", async () => {
  const thread = await setUp({ runs: [running()], stopPayload: () => [] });
  expect(() => thread.aui.thread.cancelRun()).toThrow("plain object");
});

describe("message actions", () => {
  const messages = [userMessage("q"), reply("a", { branch: { id: 5, siblings: [2, 5] } })];
  const capabilities = { edit: true, reload: true, continue: true, unstable_switchBranch: true };

  it("are off by default", async () => {
    const { state } = await setUp({ messages, runs: [running({ status: "stopped" })] });
    expect(state()).toMatchObject({
      canResume: false,
      capabilities: { edit: false, reload: false, switchToBranch: false },
    });
  });

  it("become the dialect's commands", async () => {
    const { aui, sent, state } = await setUp({ messages, capabilities, runs: [running({ status: "stopped" })] });
    expect(state().messages[1]).toMatchObject({ branchNumber: 2, branchCount: 2, status: { type: "complete" } });
    aui.thread.resumeRun({ parentId: "a" });
    expect(await sent(1)).toEqual(["run/continue", { runId: "r" }]);
    aui.thread.message({ id: "a" }).switchToBranch({ position: "previous" });
    expect(await sent(2)).toEqual(["message/switch-branch", { branchId: 2 }]);
    aui.thread.message({ id: "a" }).reload();
    expect(await sent(3)).toEqual(["run/reload", { runId: "r", sourceId: "a", runAnchorMessageId: "q" }]);
  });

  it("open a refused edit again, with its text", async () => {
    const { aui, sent, state, host } = await setUp({ messages, capabilities });
    const composer = aui.thread.message({ id: "q" }).composer();
    composer.beginEdit();
    composer.setText("better");
    composer.send();
    expect(await sent(1)).toMatchObject(["run/edit", { sourceId: "q", runAnchorMessageId: null }]);
    await host.answer(1, "rejected");
    await expect.poll(() => state().messages[0].composer).toMatchObject({ isEditing: true, text: "better" });
  });
});

it("moves and removes queued messages before the host has answered", async () => {
  const thread = await setUp({ runs: [running({ queue: ["a", "b", "c"].map((id) => userMessage(id)) })] });
  thread.aui.thread.composer().queueItem({ id: "c" }).move({ insertAfter: null });
  thread.aui.thread.composer().queueItem({ id: "a" }).remove();
  await expect.poll(() => thread.extras().runs.queue.map(({ id }) => id)).toEqual(["c", "b"]);
  expect(await thread.sent(1)).toEqual(["run/enqueue", { runId: "r", messageId: "c", insertAfter: null }]);
});

it("restores the composer's draft, mirrors it, and clears it once it is sent", async () => {
  let stored = { text: "kept", attachments: [] };
  const drafts = { read: () => stored, write: (draft) => (stored = draft), clear: () => (stored = undefined) };
  const thread = await setUp({ storage: { composer: resource(() => drafts)() } });
  await expect.poll(() => thread.state().composer.text).toBe("kept");
  thread.aui.thread.composer().setText("kept more");
  await expect.poll(() => stored.text).toBe("kept more");
  thread.aui.thread.composer().send();
  await expect.poll(() => stored).toBeUndefined();
});

it("mirrors the model context, again on each attach", async () => {
  const { aui, host } = await setUp({ contextSync: "command-send" });
  const context = () => host.last.frames.findLast(({ ctx }) => ctx)?.ctx[0].value;
  aui.modelContext.register({ getModelContext: () => ({ system: "Be brief." }) });
  await expect.poll(context).toEqual({ system: "Be brief." });
  await host.drop();
  await host.hello({ value: { messages: [], runs: [] } });
  expect(host.last.request.ctx[0].value).toEqual({ system: "Be brief." });
});

it("passes on what a host adds to the dialect, and answers a request of the host's own with any JSON", async () => {
  const inputRequests = [{ type: "pick-colour", id: "i", choices: ["red"] }];
  const queue = [{ ...userMessage("q"), meta: { by: "ann" } }];
  const dispatching = { trigger: "input-resume", messages: [], rootMeta: 1, inputOutcomes: [{ response: null }] };
  const run = { queue, dispatching, inputRequests };
  const thread = await setUp({ runs: [running({ status: "input-required", ...run })] });
  expect(thread.extras()).toMatchObject({ status: "input-required", inputRequests, runs: run });
  thread
    .extras()
    .sendCommand({ type: "run/input", requestId: "i", response: "red" })
    .catch(() => {});
  await expect.poll(() => thread.extras().inputRequests).toMatchObject([{ response: "red" }]);
  expect(await thread.sent(1)).toEqual(["run/input", { requestId: "i", response: "red" }]);
});

it("tells onStateChange of the snapshot, and then of each change", async () => {
  const changed = [];
  const { host } = await setUp({ onStateChange: (_, { changes }) => changed.push(changes.getChangedKeys([])) });
  await host.packet({ ops: [{ op: "replace", path: ["topic"], value: "tea" }] });
  await expect.poll(() => changed).toEqual([["messages", "runs"], ["topic"]]);
});

it("is evicted while the host that let it go is being tried again", async () => {
  const thread = await setUp();
  await thread.host.packet({ fin: { reason: "reconnect", code: "evicted", retry: 60_000 } });
  await expect.poll(() => thread.extras().status).toBe("evicted");
});

it("uses the adapters for attachments, speech and feedback", async () => {
  const content = [{ type: "file", data: "YQ==", mimeType: "text/plain" }];
  const adapters = {
    attachments: {
      accept: "*",
      add: async ({ file }) => ({ id: "f", type: "file", name: file.name, file, status: { type: "requires-action" } }),
      send: async (attachment) => ({ ...attachment, content, status: { type: "complete" } }),
    },
    speech: { speak: vi.fn(() => ({ status: { type: "running" }, cancel() {}, subscribe: () => () => {} })) },
    feedback: { submit: vi.fn() },
  };
  const thread = await setUp({ messages: [reply("a")], adapters });
  thread.aui.thread.message({ id: "a" }).speak();
  thread.aui.thread.message({ id: "a" }).submitFeedback({ type: "positive" });
  expect(adapters.speech.speak).toHaveBeenCalledWith("a");
  expect(adapters.feedback.submit).toHaveBeenCalledWith(expect.objectContaining({ type: "positive" }));
  await thread.aui.thread.composer().addAttachment(new File(["a"], "a.txt"));
  thread.send("See");
  expect((await thread.sent(1))[1].message.parts).toMatchObject([
    { url: "data:text/plain;base64,YQ==" },
    { text: "See" },
  ]);
});

it("keeps what is being typed while the window slides, and sends after any number of slides", async () => {
  const thread = await setUp();
  const slide = async (from) => {
    for (let id = from; id < from + 10; id++) {
      await thread.host.packet({ ops: [{ op: "replace", path: ["messages"], value: [reply(`m${id}`)] }] });
      await expect.poll(thread.texts, { interval: 1 }).toEqual([`m${id}`]);
    }
  };
  thread.aui.thread.composer().setText("half a thought");
  await slide(0);
  expect(thread.state().composer.text).toBe("half a thought");
  thread.aui.thread.composer().setText("");
  await slide(10);
  thread.send("hi");
  expect(await thread.sent(1)).toMatchObject(["run/enqueue", { runAnchorMessageId: "m19" }]);
});

describe("runsMaterialize", () => {
  const mount = (dispatching) => ({ runs: [running({ dispatching })] });

  it("rolls back and then appends", () => {
    const steps = [];
    const effects = { rollback: (to) => steps.push(to), append: ({ id }) => steps.push(id) };
    runsMaterialize(mount({ trigger: "message-edit", rollbackTo: null, messages: [userMessage("m")] }), effects);
    runsMaterialize(mount({ trigger: "message-send", rollbackTo: null, messages: [userMessage("n")] }), effects);
    expect(steps).toEqual([null, "m", "n"]);
  });

  it("throws on a rewind with no rollback effect", () => {
    const rewind = mount({ trigger: "message-reload", rollbackTo: "q", messages: [] });
    expect(() => runsMaterialize(rewind, { append() {} })).toThrow("rollback");
  });
});
