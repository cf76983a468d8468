import { expect, test } from "vitest";
import { attachmentPart } from "../../../lib/model/attachment.ts";
import { LIMITS } from "../../../lib/model/limits.ts";
import { waitingMessages } from "../../../lib/model/run.ts";
import { UPDATE_INTERVAL_MS } from "../../../lib/worker/views/pacer.ts";
import { filePart } from "../../support/agent-thread.ts";
import { fillDiskAt } from "../../support/store.ts";
import { browser, HOST, MODEL, until } from "../../support/worker.ts";

const has = ({ outbox, messages, runs }, id) =>
  [...outbox, ...messages, ...waitingMessages(runs[0])].some((item) => item.id === id);

test.each([HOST, MODEL])("on $name a message is always in the outbox or the thread, and reopens", async (input) => {
  const rig = await browser();
  const { app, key, panel } = await rig.connected(input);
  await panel.call("draft/write", { by: "a", text: "one" });
  await panel.send("one", { fromDraft: true });
  expect(panel.state).toMatchObject({ fresh: false, draft: { text: "" } });
  await rig.reply(1, "answer");
  await rig.eventually(() => panel.state.status === "ready" && panel.texts.length === 2);
  const since = panel.states.slice(panel.states.findIndex((state) => has(state, "one")));
  expect(since.map((state) => has(state, "one"))).not.toContain(false);
  await rig.eventually(() => panel.state.outbox.length === 0);
  await rig.runtime.advance(1000);
  expect(app.state).toMatchObject({ outbox: [], running: [], threads: [{ id: key, title: "one" }] });
  await until(async () => (await app.call("search", { query: "answer" })).length > 0);

  rig.server.stop();
  await rig.boot();
  expect((await rig.app()).state.current).toBe(key);
  const reopened = await rig.thread(key);
  expect(reopened.states[0].messages).toHaveLength(2);
  expect(reopened.texts).toEqual(["one", "answer"]);
});

test("an offer made again after it settled, to a new worker, adds nothing and spares the new draft", async () => {
  const rig = await browser();
  const { key, panel } = await rig.connected();
  await panel.send("one", { fromDraft: true });
  await rig.reply(1, "answer");
  await rig.eventually(() => panel.state.outbox.length === 0);
  await panel.call("draft/write", { by: "a", text: "next" });
  await rig.boot();
  const again = await rig.thread(key);
  await again.send("one", { fromDraft: true });
  expect(again.state).toMatchObject({ outbox: [], draft: { text: "next" } });
});

test("what is typed right after a send, or right before the view closes, stays in the draft", async () => {
  const rig = await browser();
  const { key, panel } = await rig.connected();
  await Promise.all([panel.send("one", { fromDraft: true }), panel.call("draft/write", { by: "a", text: "tw" })]);
  expect(panel.state.draft.text).toBe("tw");
  panel.call("draft/write", { by: "a", text: "two" }).catch(() => {});
  await rig.runtime.advance();
  panel.close();
  const next = await rig.thread(key);
  await until(() => next.state.draft.text === "two");
});

test("a new thread takes over the draft of one that was never sent", async () => {
  const rig = await browser();
  const { app, id, panel } = await rig.connected();
  await panel.call("draft/write", { by: "a", text: "unsent" });
  await app.call("thread/new", { key: `${id}/next` });
  expect((await rig.thread(`${id}/next`)).state.draft.text).toBe("unsent");
});

test.each([
  ["message-too-large", [{ type: "text", text: "x".repeat(LIMITS.messageChars + 1) }]],
  ["attachment-unsupported", [filePart("a.png", "image/png", "x")]],
  ["attachment-too-large", [filePart("a.txt", "text/plain", "x".repeat(LIMITS.attachmentBytes + 1))]],
  ["too-many-attachments", Array(LIMITS.attachments + 1).fill(filePart("a.txt", "text/plain", "x"))],
  ["empty-message", []],
])("%s is refused at once, and the draft is kept", async (code, parts) => {
  const { panel } = await (await browser()).connected(MODEL);
  await panel.call("draft/write", { by: "a", text: "kept" });
  await expect(panel.send("one", { parts, fromDraft: true })).rejects.toThrow(code);
  expect(panel.state).toMatchObject({ fresh: true, outbox: [], draft: { text: "kept" } });
});

test("on a full disk a send is refused, and the draft is kept", async () => {
  const { panel } = await (await browser()).connected();
  await panel.call("draft/write", { by: "a", text: "kept" });
  fillDiskAt(1);
  await expect(panel.send("one", { fromDraft: true })).rejects.toThrow("storage-full");
  expect(panel.state).toMatchObject({ fresh: true, outbox: [], draft: { text: "kept" } });
});

test("a large file stays out of the view's document, is read on demand, and survives an edit", async () => {
  const rig = await browser();
  const { panel } = await rig.connected();
  const { url: dataUrl } = filePart("log.txt", "text/plain", "line\n".repeat(10_000));
  await panel.call("draft/attach", { kind: "file", name: "log.txt", dataUrl });
  await panel.send("one", { parts: panel.state.draft.attachments.map(attachmentPart), fromDraft: true });
  expect(panel.state.draft.attachments).toEqual([]);
  await rig.reply(1, "answer");
  await rig.eventually(() => panel.state.status === "ready" && panel.texts.length === 2);

  const message = { id: "two", role: "user", parts: panel.state.messages[0].parts };
  await panel.call("run/edit", { runId: "r", message, sourceId: "one", runAnchorMessageId: null, offerId: "two" });
  await rig.eventually(() => panel.state.messages[0]?.id === "two");
  expect(await panel.call("file/read", { url: panel.state.messages[0].parts[0].url })).toBe(dataUrl);
  expect(panel.packets.filter((packet) => packet.includes(dataUrl))).toHaveLength(1);
  await expect(panel.call("file/read", { url: "http://localhost:1/image.png" })).rejects.toThrow("unsupported");
});

test("tokens are gathered into updates, while the first and the end of a reply go at once", async () => {
  const rig = await browser();
  const { panel } = await rig.connected();
  await panel.send("one");
  await rig.eventually(() => rig.agent.turn && panel.state.outbox.length === 0);
  await rig.runtime.advance(1000);
  rig.agent.turn.write("text", "first");
  await until(() => panel.texts[1] === "first");

  const before = panel.packets.length;
  for (let token = 0; token < 200; token++) {
    rig.agent.turn.write("text", " word");
    await rig.runtime.advance(5);
  }
  const streamed = panel.packets.slice(before);
  expect(streamed.length).toBeGreaterThanOrEqual(20);
  expect(streamed.length).toBeLessThanOrEqual(1000 / UPDATE_INTERVAL_MS + 2);
  expect(streamed.join()).not.toContain("first");

  rig.agent.turn.write("text", " last");
  rig.agent.turn.end();
  await until(() => panel.state.status === "ready");
  expect(panel.texts[1]).toBe(`first${" word".repeat(200)} last`);
});

test("held, edited and removed messages leave in order, with the held one passed", async () => {
  const rig = await browser();
  const { app, key: thread, panel } = await rig.connected();
  rig.server.stop();
  for (const text of ["one", "two", "three", "four"]) await panel.send(text);
  await app.call("outbox/hold", { thread, id: "one" });
  await app.call("outbox/edit", { thread, id: "two", text: "second" });
  await app.call("outbox/remove", { thread, id: "three" });
  expect(await app.call("outbox/read", { thread, id: "two" })).toEqual({ text: "second" });
  expect(app.state.outbox).toMatchObject([
    { state: "held", problem: { code: "held-by-user" } },
    { state: "queued", problem: { code: "offline" }, preview: "second" },
    { id: "four" },
  ]);

  rig.server.up = true;
  await rig.reply(1, "a");
  await rig.reply(2, "b");
  await app.call("outbox/release", { thread, id: "one" });
  await rig.reply(3, "c");
  await rig.eventually(() => panel.texts.at(-1) === "c");
  expect(panel.texts).toEqual(["second", "a", "four", "b", "one", "c"]);
  await expect(app.call("outbox/hold", { thread, id: "one" })).rejects.toThrow("already-sending");
});

test("a thread begun offline is new again once its only message is removed", async () => {
  const rig = await browser();
  const { app, key: thread, panel } = await rig.connected();
  rig.server.stop();
  await panel.send("one");
  await app.call("outbox/remove", { thread, id: "one" });
  await rig.eventually(() => panel.state.fresh);
  expect(app.state.threads).toEqual([]);
  rig.closeViews();
  await rig.runtime.advance();
  expect(rig.platform.alarmMs).toBeUndefined();
});

test("a queued message is taken back into the draft", async () => {
  const rig = await browser();
  const { panel } = await rig.connected();
  await panel.send("one");
  await panel.send("two", { behavior: "queue" });
  await rig.eventually(() => panel.state.runs[0]?.queue.length === 1);
  await panel.call("queue/take-back", { messageId: "two", offerId: "back" });
  await rig.eventually(() => panel.state.runs[0].queue.length === 0);
  expect(panel.state.draft.text).toBe("two");
});

test("a message taken back is not mistaken for the end of what is being typed", async () => {
  const rig = await browser();
  const { panel } = await rig.connected();
  await panel.send("one");
  await panel.send("go", { behavior: "queue" });
  await rig.eventually(() => panel.state.runs[0]?.queue.length === 1);
  await panel.call("draft/write", { by: "a", text: "Try cargo" });
  await panel.call("queue/take-back", { messageId: "go", offerId: "back" });
  expect(panel.state.draft.text).toBe("Try cargo\n\ngo");
});

test("a selection is sent to the thread that the menu names, with no view and no thread yet", async () => {
  const rig = await browser();
  await rig.worker.provision({ ...HOST, id: "host" });
  expect(rig.platform.target).toEqual({ connection: "Host" });
  expect(await rig.worker.sendSelection({ tabId: 1 })).toBeUndefined();
  await rig.reply(1, "answer");
  expect(rig.platform.target).toEqual({ connection: "Host", title: "selected" });
});

test("with no connection, selections wait in the draft of the first thread to come", async () => {
  const rig = await browser();
  expect(await rig.worker.sendSelection({ tabId: 1 })).toEqual({ code: "no-connection" });
  await rig.worker.addFromPage("selection", { tabId: 1 });
  await rig.boot();
  const { panel } = await rig.connected();
  expect(panel.state.draft.attachments).toMatchObject([{ kind: "selection" }, { kind: "selection" }]);
});

test("an element goes without its picture, and without complaint, to a thread that takes no pictures", async () => {
  const rig = await browser();
  const { panel } = await rig.connected(MODEL);
  const pieces = ["text/markdown", "image/png"].map((type) => ({ name: "#pay", blob: new Blob(["x"], { type }) }));
  rig.platform.capture = async () => pieces;
  await panel.call("draft/capture", { kind: "element", tabId: 1 });
  await rig.eventually(() => panel.state.draft.attachments.length > 0);
  expect(panel.state.draft.attachments).toMatchObject([{ mediaType: "text/markdown" }]);
});
