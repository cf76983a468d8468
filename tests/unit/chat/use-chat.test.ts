import { createTapRoot, flushTapSync } from "@assistant-ui/tap";
import { lastAssistantMessageIsCompleteWithApprovalResponses, lastAssistantMessageIsCompleteWithToolCalls } from "ai";
import { useState } from "react";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { z } from "zod";
import { useChat } from "../../../lib/exports/ai-sdk.ts";
import { drain } from "../../support/fake-runtime.ts";

/** A transport whose replies the test writes. */
function scripted() {
  const requests = [];
  const sendMessages = async (request) =>
    new ReadableStream({
      start(stream) {
        const emit = async (...chunks) => {
          for (const chunk of chunks) stream.enqueue(chunk);
          await drain();
        };
        requests.push({ ...request, messages: structuredClone(request.messages), emit, end: () => stream.close() });
      },
    });
  const request = async (index = 0) => {
    await expect.poll(() => requests.length).toBeGreaterThan(index);
    return requests[index];
  };
  return { sendMessages, requests, request };
}

function render(first = {}) {
  const transport = scripted();
  let setOptions;
  const root = createTapRoot(() => {
    const [options, set] = useState(first);
    setOptions = set;
    return useChat({ transport, ...options });
  });
  onTestFinished(root.unmount);
  const chat = new Proxy({}, { get: (_, name) => root.getValue()[name] });
  const shows = (status, ...texts) =>
    expect.poll(() => [chat.status, ...textsOf(chat.messages)]).toEqual([status, ...texts]);
  return { chat, transport, shows, root, update: (options) => flushTapSync(() => setOptions(options)) };
}

const textsOf = (messages) => messages.map(({ parts }) => parts.map(({ text = "" }) => text).join(""));
const said = (id, role) => ({ id, role, parts: [{ type: "text", text: id }] });
const THREAD = [said("u1", "user"), said("a1", "assistant"), said("u2", "user"), said("a2", "assistant")];
const START = { type: "text-start", id: "t" };
const delta = (text) => ({ type: "text-delta", id: "t", delta: text });
const CALL = { type: "tool-input-available", toolCallId: "call", toolName: "add", input: { a: 1 } };
const REJECTED = { name: "StatewireSendError", failure: { fate: "rejected" } };

describe("a reply", () => {
  it("streams, keeps the identity of the other messages, and settles the send when it ends", async () => {
    const onFinish = vi.fn();
    const { chat, transport, shows } = render({ id: "chat", messages: THREAD.slice(0, 2), onFinish });
    const [first, { sendMessage }] = [chat.messages[0], chat];
    const sent = chat.sendMessage({ text: "hi" }, { body: { a: 1 }, headers: new Headers({ b: "2" }) });
    await shows("submitted", "u1", "a1", "hi");
    const reply = await transport.request();
    expect(reply).toMatchObject({ chatId: "chat", trigger: "submit-message", body: { a: 1 } });
    expect(reply.headers.get("b")).toBe("2");
    await reply.emit(START, delta("he"));
    await shows("streaming", "u1", "a1", "hi", "he");
    await reply.emit(delta("llo"));
    reply.end();
    await sent;
    await shows("ready", "u1", "a1", "hi", "hello");
    expect([chat.messages[0] === first, chat.sendMessage === sendMessage]).toEqual([true, true]);
    expect(textsOf(onFinish.mock.calls.map(([{ message }]) => message))).toEqual(["hello"]);
  });

  it("is kept as far as it got by stop, which otherwise does nothing", async () => {
    const { chat, transport, shows } = render();
    await Promise.all([chat.stop(), chat.clearError(), chat.resumeStream()]);
    void chat.sendMessage({ text: "hi" });
    const reply = await transport.request();
    await reply.emit(START, delta("he"));
    await chat.clearError();
    await shows("streaming", "hi", "he");
    await chat.stop();
    await shows("ready", "hi", "he");
    expect([reply.abortSignal.aborted, transport.requests.length]).toEqual([true, 1]);
  });

  it("is aborted by an unmount", async () => {
    const { chat, transport, root } = render();
    void chat.sendMessage({ text: "hi" });
    const { abortSignal } = await transport.request();
    root.unmount();
    expect(abortSignal.aborted).toBe(true);
  });

  it("that fails shows its error until that is cleared", async () => {
    const onError = vi.fn();
    const { chat, transport, shows } = render({ onError });
    void chat.sendMessage({ text: "hi" });
    await (await transport.request()).emit({ type: "error", errorText: "overloaded" });
    await chat.stop();
    await shows("error", "hi");
    expect([chat.error, onError.mock.calls.length]).toEqual([{ message: "overloaded" }, 1]);
    await chat.clearError();
    await shows("ready", "hi");
    expect(chat.error).toBeUndefined();
  });

  it("is throttled, and whole when it ends", async () => {
    const { chat, transport, shows } = render({ throttle: 1e6 });
    void chat.sendMessage({ text: "hi" });
    const reply = await transport.request();
    await reply.emit(START, delta("a"), delta("b"));
    await shows("streaming", "hi", "");
    reply.end();
    await shows("ready", "hi", "ab");
  });

  it("passes on data, and fails on what its schemas refuse", async () => {
    const onData = vi.fn();
    const schemas = { dataPartSchemas: { n: z.number() }, messageMetadataSchema: z.object({ n: z.number() }) };
    const { chat, transport } = render({ onData, ...schemas });
    const refused = [
      { type: "data-n", data: "one" },
      { type: "message-metadata", messageMetadata: { n: "one" } },
    ];
    for (const [index, chunk] of refused.entries()) {
      const sent = chat.sendMessage({ text: "hi" });
      await (await transport.request(index)).emit({ type: "data-n", data: index }, chunk);
      await sent;
      await expect.poll(() => chat.status).toBe("error");
    }
    expect(onData.mock.calls.map(([{ data }]) => data)).toEqual([0, 1]);
  });
});

describe("options", () => {
  it("post to /api/chat by default, and are read afresh for each request", async () => {
    const fetch = vi.fn(async () => new Response(""));
    vi.stubGlobal("fetch", fetch);
    onTestFinished(() => vi.unstubAllGlobals());
    const { chat, transport, update } = render({ transport: undefined, generateId: () => "made" });
    await chat.sendMessage({ text: "hi" });
    await expect
      .poll(() => [fetch.mock.calls[0][0], chat.id, chat.messages[0]?.id])
      .toEqual(["/api/chat", "made", "made"]);
    update({});
    void chat.sendMessage();
    expect(textsOf((await transport.request()).messages)).toEqual(["hi"]);
  });

  it("begin a new chat for a new id", async () => {
    const { chat, transport, update, shows } = render({ id: "a", messages: THREAD });
    update({ id: "b" });
    void chat.sendMessage({ text: "hi" });
    await shows("submitted", "hi");
    expect([chat.id, (await transport.request()).chatId]).toEqual(["b", "b"]);
  });
});

describe("history", () => {
  it.each([
    ["an edit", (chat) => chat.sendMessage({ text: "new", messageId: "u1" }), ["new"]],
    ["regenerate", (chat) => chat.regenerate(), ["u1", "a1", "u2"]],
    ["regenerate at a message", (chat) => chat.regenerate({ messageId: "a1" }), ["u1"]],
  ])("is cut by %s", async (_name, command, texts) => {
    const { chat, transport, shows } = render({ messages: THREAD });
    void command(chat);
    await shows("submitted", ...texts);
    expect(textsOf((await transport.request()).messages)).toEqual(texts);
  });

  it.each([
    ["an edit of an unknown message", THREAD, (chat) => chat.sendMessage({ text: "x", messageId: "none" })],
    ["an edit of a reply", THREAD, (chat) => chat.sendMessage({ text: "x", messageId: "a1" })],
    ["regenerate at an unknown message", THREAD, (chat) => chat.regenerate({ messageId: "none" })],
    ["regenerate with no messages", [], (chat) => chat.regenerate()],
    ["an output with no messages", [], (chat) => chat.addToolOutput({ tool: "t", toolCallId: "c", output: 1 })],
    ["an approval with no messages", [], (chat) => chat.addToolApprovalResponse({ id: "a", approved: true })],
  ])("refuses %s", async (_name, messages, command) => {
    const { chat, transport } = render({ messages });
    await expect(command(chat)).rejects.toMatchObject(REJECTED);
    expect([chat.messages, transport.requests]).toEqual([messages, []]);
  });

  it("is set from a list or a function", async () => {
    const { chat, shows } = render();
    await chat.setMessages(THREAD);
    await chat.setMessages((messages) => messages.slice(2));
    await shows("ready", "u2", "a2");
  });

  it("keeps dates, and takes values that have no exact JSON", async () => {
    const { chat } = render();
    const date = new Date(0);
    await chat.setMessages([{ ...THREAD[0], metadata: { date, big: 2 ** 60, url: new URL("http://a.test/") } }]);
    await expect.poll(() => chat.messages[0]?.metadata).toEqual({ date, big: String(2 ** 60), url: "http://a.test/" });
  });
});

describe("tools", () => {
  it.each([
    [{ output: 2 }, { state: "output-available", output: 2 }],
    [
      { state: "output-error", errorText: "no" },
      { state: "output-error", errorText: "no" },
    ],
  ])("send %j back by themselves", async (result, part) => {
    const { chat, transport } = render({
      sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithToolCalls,
      onToolCall: ({ toolCall: { toolCallId } }) => void chat.addToolResult({ tool: "add", toolCallId, ...result }),
    });
    void chat.sendMessage({ text: "hi" });
    const reply = await transport.request();
    await reply.emit(CALL);
    reply.end();
    expect((await transport.request(1)).messages[1].parts).toMatchObject([part]);
    await expect.poll(() => chat.messages[1].parts).toMatchObject([part]);
    expect(chat.addToolResult).toBe(chat.addToolOutput);
  });

  it("wait for an approval", async () => {
    const { chat, transport } = render({ sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses });
    const sent = chat.sendMessage({ text: "hi" });
    const reply = await transport.request();
    await reply.emit(CALL, { type: "tool-approval-request", approvalId: "ask", toolCallId: "call" });
    reply.end();
    await sent;
    await chat.addToolApprovalResponse({ id: "ask", approved: false, reason: "no" });
    const [part] = (await transport.request(1)).messages[1].parts;
    expect(part).toMatchObject({ state: "approval-responded", approval: { approved: false, reason: "no" } });
  });
});
