import { expect, test } from "vitest";
import { ProblemError } from "../../../lib/model/problem.ts";
import { PortLostError } from "../../../lib/react/worker/worker-link.ts";
import { flush, scriptedThread } from "./fake-link.ts";

function setUp() {
  const thread = scriptedThread();
  const of = (method) => thread.calls.filter((call) => call.method === method);
  return {
    ...thread,
    text: () => thread.draft.state.get().text,
    sends: () => of("run/send"),
    writes: () => of("draft/write"),
    async type(text) {
      const written = thread.draft.type(text);
      thread.calls.at(-1).resolve();
      await written;
    },
  };
}

test("the text stays until the worker has stored the message, and a second Enter adds nothing", async () => {
  const { draft, type, text, sends } = setUp();
  await type("hello");
  const sent = draft.send("queue");
  await draft.send("queue");
  await flush();
  expect(text()).toBe("hello");
  sends()[0].resolve();
  await sent;
  expect(text()).toBe("");
  expect(sends()).toHaveLength(1);
});

test("a refused message comes back ahead of what was typed since", async () => {
  const { draft, type, text, sends, writes } = setUp();
  await type("first");
  const sent = draft.send("queue");
  await type("second");
  sends()[0].reject(new ProblemError("outbox-full"));
  await expect(sent).rejects.toMatchObject({ problem: { code: "outbox-full" } });
  expect(text()).toBe("first\n\nsecond");
  expect(writes().at(-1).params.text).toBe("first\n\nsecond");
});

test("after a dead port the same offer is made again, ahead of later ones", async () => {
  const { draft, type, sends } = setUp();
  await type("first");
  void draft.send("queue");
  await type("second");
  void draft.send("queue");
  sends()[0].reject(new PortLostError());
  await flush();
  expect(sends()[1].params).toEqual(sends()[0].params);
  expect(sends()[1].params.offerId).toBe(sends()[1].params.message.id);
  sends()[1].resolve();
  await flush();
  expect(sends().map(({ params }) => params.message.parts[0].text)).toEqual(["first", "first", "second"]);
});

test("text typed during a send is written again, since the send empties the stored draft", async () => {
  const { draft, type, text, sends, writes, publish } = setUp();
  await type("first");
  void draft.send("queue");
  await type("sec");
  publish({ draft: { text: "", attachments: [] } });
  sends()[0].resolve();
  await flush();
  expect(writes().map(({ params }) => params.text)).toEqual(["first", "sec", "sec"]);
  expect(text()).toBe("sec");
});

test("another view's text is taken, and an echo of this one's is not", async () => {
  const { type, text, writes, publish } = setUp();
  await type("ab");
  publish({ draft: { text: "a", attachments: [] }, draftBy: writes()[0].params.by });
  expect(text()).toBe("ab");
  publish({ draft: { text: "from elsewhere", attachments: [] }, draftBy: "other" });
  expect(text()).toBe("from elsewhere");
});

test("a send waits for a file that is still being stored", async () => {
  const { draft, type, sends, calls, publish } = setUp();
  await type("look");
  void draft.attach("file", "a.txt", Promise.resolve("data:text/plain,a"));
  void draft.send("queue");
  await flush();
  expect(sends()).toEqual([]);
  publish({ draft: { text: "look", attachments: [{ id: "1", name: "a.txt", mediaType: "text/plain" }] } });
  calls.at(-1).resolve();
  await flush();
  expect(sends()[0].params.message.parts.map(({ type }) => type)).toEqual(["file", "text"]);
});

test("blank text is not sent", async () => {
  const { draft, type, sends } = setUp();
  await type(" \n");
  await draft.send("queue");
  expect(sends()).toEqual([]);
});

test("text that is itself on its way is not written back into the draft", async () => {
  const { draft, type, sends, writes } = setUp();
  await type("first");
  void draft.send("queue");
  await type("second");
  void draft.send("queue");
  sends()[0].resolve();
  await flush();
  expect(writes().map(({ params }) => params.text)).toEqual(["first", "second"]);
});

test("a write that is repeated after a dead port does not bring back what was sent", async () => {
  const { draft, writes } = setUp();
  void draft.type("hello");
  void draft.send("queue");
  writes()[0].reject(new PortLostError());
  await flush();
  expect(writes().map(({ params }) => params.text)).toEqual(["hello", undefined]);
});

test.each([
  { shows: "a stale cache", loading: true, parentId: undefined },
  { shows: "a stale cache around a message", at: "old", loading: true, parentId: undefined },
  { shows: "another branch", at: "old", loading: false, parentId: "old" },
])("a message sent on $shows has the parent $parentId", async ({ at, loading, parentId }) => {
  const { draft, link, publish, type, sends } = setUp();
  if (at) link.jumpTo(at);
  publish({ loading, headId: "new", messages: [{ id: "old", role: "assistant", parts: [] }] });
  await type("hello");
  void draft.send("queue");
  await flush();
  expect(sends()[0].params.message.parentId).toBe(parentId);
});
