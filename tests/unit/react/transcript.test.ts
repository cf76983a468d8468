import { expect, test } from "vitest";
import { scriptedThread } from "./fake-link.ts";

const reply = (...parts) => [{ id: "reply", parentId: null, seq: 1, role: "assistant", parts }];
const text = (text, state = "streaming") => ({ type: "text", text, state });

function streaming(options) {
  const thread = scriptedThread(options);
  thread.publish({ status: "running", headId: "reply", messages: reply(text("a")) });
  return { ...thread, before: thread.link.transcript.get() };
}

test("neither a token nor a keystroke reaches assistant-ui's store", () => {
  const { link, publish, before } = streaming();
  publish({ messages: reply(text("ab")) });
  publish({ draft: { text: "typing", attachments: [] } });
  expect(link.transcript.get()).toBe(before);
});

test.each([
  ["a new part", { messages: reply(text("ab"), text("c")) }],
  ["the end of a part", { messages: reply(text("ab", "done")) }],
  ["the end of the run", { status: "ready" }],
])("%s catches the store up", (_, change) => {
  const { link, publish } = streaming();
  publish({ messages: reply(text("ab")) });
  publish(change);
  expect(link.transcript.get().messages[0].parts[0].text).toBe("ab");
});

test("the last words of a reply are painted before the store ends it, and a new part is not put off", () => {
  const tasks = [];
  const { link, publish, before } = streaming({ afterPaint: (task) => tasks.push(task) });
  publish({ status: "ready", messages: reply(text("ab", "done")) });
  expect(link.transcript.get()).toBe(before);
  tasks.pop()();
  expect(link.transcript.get()).toMatchObject({ status: "ready", messages: reply(text("ab", "done")) });

  publish({ status: "running" });
  publish({ messages: reply(text("ab", "done"), text("c")) });
  expect(link.transcript.get().messages[0].parts).toHaveLength(2);
});
