import { describe, expect, it, onTestFinished } from "vitest";
import { z } from "zod";
import { demoAgent } from "../../../lib/agent/demo-agent.ts";
import { modelAgent } from "../../../lib/agent/models/model-agent.ts";
import { baseUrls, probeServer } from "../../../lib/agent/models/probe.ts";
import { serverModels } from "../../../lib/agent/models/server.ts";
import { filePart, openThread, userMessage } from "../../support/agent-thread.ts";
import { FakeRuntime } from "../../support/fake-runtime.ts";
import { MODEL, startModelServer } from "../../support/model-server.ts";

async function chat({ traits, ...options } = {}) {
  const model = await startModelServer();
  onTestFinished(model.stop);
  const runtime = new FakeRuntime();
  const source = serverModels({ kind: "openai", address: model.url, model: MODEL });
  const models = traits ? { ...source, get: async (id) => ({ ...(await source.get(id)), ...traits }) } : source;
  const agent = modelAgent({ models, runtime, ...options });
  const sent = () => model.turns.at(-1).body.messages;
  return { model, agent, sent, ...(await openThread(agent, { runtime })) };
}

const noticesOf = ({ head }) => head.metadata?.notices.map(({ code }) => code);

it("names a server that has gone, where a browser says only that the fetch failed", async () => {
  const model = await startModelServer();
  onTestFinished(model.stop);
  const send = (url, init) => (init.body ? Promise.reject(new TypeError("Failed to fetch")) : fetch(url, init));
  const models = serverModels({ kind: "openai", address: model.url, model: MODEL, fetch: send });
  const { ask } = await openThread(modelAgent({ models }));
  expect((await ask("one")).run.error).toEqual({ code: "unreachable", message: new URL(model.url).origin });
});

describe("a prompt", () => {
  it("has the thread's model and system prompt, its history, and text files as text", async () => {
    const { call, ask, model, sent } = await chat({ system: "default" });
    await ask("one");
    await call("thread/configure", { model: "other-model", system: "Be brief." });
    const { parts } = userMessage("two");
    await ask({ id: "two", role: "user", parts: [filePart("ü.log", "text/plain", "é\n😀"), ...parts] });
    expect(model.turns.map(({ body }) => body.model)).toEqual([MODEL, "other-model"]);
    expect(sent()).toEqual([
      { role: "system", content: "Be brief." },
      { role: "user", content: "one" },
      { role: "assistant", content: "Reply to one" },
      { role: "user", content: '<file name="ü.log">\né\n😀\n</file>\n\ntwo' },
    ]);
  });

  it("leaves out the oldest turns and says so, but never cuts the newest message", async () => {
    const { ask, sent, model } = await chat({ traits: { contextTokens: 400 } });
    model.respond = (turn) => turn.text("ok").finish();
    const long = (id, chars) => userMessage(id, id.repeat(chars));
    await ask(long("a", 450));
    expect(noticesOf(await ask(long("b", 450)))).toBeUndefined();
    expect(noticesOf(await ask(long("c", 450)))).toEqual(["context-trimmed"]);
    expect(sent().map(({ content }) => content[0])).toEqual(["b", "o", "c"]);
    await ask(long("d", 1300));
    expect(sent()).toEqual([{ role: "user", content: "d".repeat(1300) }]);
    expect((await ask(long("e", 5000))).run.error.code).toBe("context-exceeded");
    expect((await ask("f")).run).toBeUndefined();
    expect(sent()).toEqual([{ role: "user", content: "f" }]);
  });

  it("goes without a picture that the server refuses, and says which", async () => {
    const { ask, sent, model } = await chat();
    void model.next().then((turn) => turn.fail(400, "image_url is only supported by certain models"));
    const { head } = await ask({ id: "a", role: "user", parts: [filePart("cat.png", "image/png", "x")] });
    expect(model.turns[0].body.messages[0].content).toEqual([
      { type: "image_url", image_url: { url: "data:image/png;base64,eA==" } },
    ]);
    expect(sent()[0].content).toBe("[cat.png was attached here, but you cannot see it.]");
    expect(head.metadata.notices).toEqual([{ code: "attachment-unsupported", detail: "cat.png" }]);
  });

  it("shrinks when a server of unknown size refuses it", async () => {
    const { ask, sent, model } = await chat();
    model.respond = (turn) =>
      turn.body.messages.length > 3
        ? turn.fail(400, "This model's maximum context length is 8")
        : turn.text("ok").finish();
    for (const id of ["a", "b"]) await ask(id);
    expect(noticesOf(await ask("c"))).toEqual(["context-trimmed"]);
    expect(sent().at(-1).content).toBe("c");
  });
});

describe("a failure", () => {
  it("is retried when the server asks, visibly", async () => {
    const { model, send, until, runtime, settled, texts } = await chat();
    void model.next().then((turn) => turn.fail(429, "Slow down", { "retry-after": "7" }));
    await send("a");
    expect((await until(({ notice }) => notice)).notice).toEqual({ code: "retrying", detail: "Slow down (7 s)" });
    await runtime.advance(6999);
    expect(runtime.pendingTimers).toBe(1);
    await runtime.advance(1);
    expect((await settled()).notice).toBeUndefined();
    expect(await texts()).toEqual(["a", "Reply to a"]);
  });

  it.each([
    [400, "Bad temperature", "model-error"],
    [401, "Bad key", "token-refused"],
    [404, "The model `x` does not exist", "model-missing"],
  ])("with status %i shows the server's words, untried again", async (status, message, code) => {
    const { model, ask } = await chat();
    model.respond = (turn) => turn.fail(status, message);
    expect((await ask("a")).run.error).toEqual({ code, message });
    expect(model.turns).toHaveLength(1);
  });

  it("in the stream keeps the text, and Continue goes on from it", async () => {
    const { model, send, until, call, settled, sent } = await chat();
    const request = model.next();
    await send("a");
    const turn = (await request).text("half");
    await until(({ head }) => head.parts.length > 0);
    turn.cut();
    expect(await settled()).toMatchObject({
      head: { status: "interrupted", parts: [{ text: "half" }] },
      run: { error: { code: "interrupted" } },
    });
    expect(model.turns).toHaveLength(1);
    await call("run/continue").then(settled);
    expect(sent().map(({ role }) => role)).toEqual(["user", "assistant", "user"]);
    expect(sent()[1].content).toBe("half");
  });

  it("to finish for lack of room is noted", async () => {
    const { model, ask } = await chat();
    model.respond = (turn) => turn.text("hmm</thi").text("nk>42").finish("length");
    const state = await ask("a");
    expect(state.head.parts).toMatchObject([
      { type: "reasoning", text: "hmm" },
      { type: "text", text: "42" },
    ]);
    expect(noticesOf(state)).toEqual(["reply-truncated"]);
  });

  it.each([
    [
      "ollama",
      '{"model":"m","created_at":"","done":false,"message":{"role":"assistant","content":"half"}}\n',
      "",
      "interrupted",
    ],
    [
      "ollama",
      '{"model":"m","created_at":"","done":false,"message":{"role":"assistant","content":"half"}}\n',
      '{"error":"out of memory"}\n',
      "model-error",
    ],
    ["openai", 'data: {"choices":[{"delta":{"content":"half"}}]}\n\n', "", "interrupted"],
    [
      "openai",
      'data: {"choices":[{"delta":{"content":"half"}}]}\n\n',
      'data: {"error":{"message":"out of memory"}}\n\n',
      "model-error",
    ],
    [
      "anthropic",
      'data: {"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}\n\ndata: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"half"}}\n\n',
      "",
      "interrupted",
    ],
  ])("of a %s stream that just ends is not taken for a whole reply (%#)", async (kind, start, end, code) => {
    const fetch = async (url) => new Response(/(chat|completions|messages)$/.test(url) ? start + end : "{}");
    const models = serverModels({ kind, address: "http://127.0.0.1", model: "m", fetch });
    const { head, run } = await (await openThread(modelAgent({ models }))).ask("a");
    expect([head.parts[0].text, run.error.code]).toEqual(["half", code]);
    if (end) expect(run.error.message).toBe("out of memory");
  });
});

describe("tools", () => {
  async function withTool(tool, options = {}) {
    const ran = [];
    const execute = (input) => ran.push(input) && { sum: input.a + 1 };
    const tools = { add: { description: "Adds one.", input: z.object({ a: z.number() }), execute, ...tool } };
    const thread = await chat({ tools, ...options });
    const calls = (input) => void thread.model.next().then((turn) => turn.tool("add", input).finish("tool_calls"));
    const answer = (response) =>
      thread.call("run/input", { requestId: thread.state().run.inputRequests[0].id, response }).then(thread.settled);
    return { ...thread, ran, calls, answer };
  }

  it.each([
    [{ a: 1 }, 1, '{"sum":2}'],
    [{ a: Number.MAX_SAFE_INTEGER }, 1, '{"sum":"9007199254740992"}'],
    [{ a: "x" }, 0, "expected number"],
    [{ a: 1, deep: JSON.parse(`${"[".repeat(508)}${"]".repeat(508)}`) }, 0, "not a JSON object"],
  ])("tells the model the outcome of call %$", async (input, runs, told) => {
    const { calls, ask, ran, sent } = await withTool();
    calls(input);
    expect((await ask("a")).head.parts).toMatchObject([{ type: "tool", state: "done" }, { text: "Reply to a" }]);
    expect(ran).toHaveLength(runs);
    expect(sent().at(-1)).toMatchObject({ role: "tool", content: expect.stringContaining(told) });
  });

  it.each([
    [{ decision: "approve" }, [{ a: 1 }], '{"sum":2}'],
    [{ decision: "edit", editedArgs: { a: 5 } }, [{ a: 5 }], '{"sum":6}'],
    [{ decision: "reject", message: "No." }, [], "The user declined this call. No."],
    [{ decision: "respond", message: "It is 2." }, [], "It is 2."],
  ])("waits for approval, then heeds %j", async (response, expected, told) => {
    const { calls, ask, ran, sent, answer } = await withTool({
      needsApproval: true,
      describe: ({ a }) => `Add to ${a}`,
    });
    calls({ a: 1 });
    const { run, head } = await ask("a");
    expect(run.inputRequests).toMatchObject([{ type: "tool-approval", toolName: "add", detail: "Add to 1" }]);
    expect([head.parts[0].state, ran]).toEqual(["pendingApproval", []]);
    await answer(response);
    expect([ran, sent().at(-1).content]).toEqual([expected, told]);
  });

  it("shows the whole of a call that it asks approval for", async () => {
    const { calls, ask } = await withTool({ needsApproval: true });
    const input = { a: 1, command: `${" ".repeat(2000)}; the part that matters` };
    calls(input);
    expect((await ask("a")).run.inputRequests[0].detail).toBe(JSON.stringify(input));
  });

  it("takes the output of a tool without execute from a client", async () => {
    const { calls, ask, sent, answer } = await withTool({ execute: undefined });
    calls({ a: 1 });
    expect((await ask("a")).run.inputRequests[0].type).toBe("tool-call");
    await answer({ output: "two" });
    expect(sent().at(-1).content).toBe("two");
  });

  it("never runs again a call that a crash cut off", async () => {
    let runs = 0;
    const { calls, send, agent, store, sent } = await withTool({ execute: () => new Promise(() => runs++) });
    calls({ a: 1 });
    await send("a");
    await expect.poll(() => runs).toBe(1);
    const after = await openThread(agent, { store, runtime: new FakeRuntime(2) });
    await after.call("run/continue").then(after.settled);
    expect([runs, sent().at(-1).content]).toEqual([1, "Interrupted. The tool may or may not have run."]);
  });

  it("answers without them, and says so, when the server refuses them", async () => {
    const { ask, model } = await withTool();
    void model.next().then((turn) => turn.fail(400, "smol does not support tools"));
    expect(noticesOf(await ask("a"))).toEqual(["tools-unsupported"]);
    expect(model.turns.map(({ body }) => body.tools?.length)).toEqual([1, undefined]);
  });

  it("stops a model that never stops calling", async () => {
    const { ask, model, ran } = await withTool({}, { maxSteps: 3 });
    model.respond = (turn) => turn.tool("add", { a: 1 }).finish("tool_calls");
    const { run, head } = await ask("a");
    expect([run.status, ran.length, new Set(head.parts.map((part) => part.toolInvocationId)).size]).toEqual([
      "error",
      3,
      3,
    ]);
  });
});

describe("probing", () => {
  it.each([
    ["openai", "http://h/V1/chat/completions", ["http://h/v1", "http://h"]],
    ["openai", "https://h/api/v1", ["https://h/api/v1", "https://h/api"]],
    ["openai", "https://h/v1beta/openai/", ["https://h/v1beta/openai/v1", "https://h/v1beta/openai"]],
    ["anthropic", "https://h/v1/messages", ["https://h/v1", "https://h"]],
    ["ollama", "http://h/api/chat", ["http://h"]],
    ["ollama", "http://h/v1", ["http://h"]],
    ["ollama", "http://api", ["http://api"]],
  ])("reads %s at %s", (kind, address, bases) => expect(baseUrls(kind, address)).toEqual(bases));

  it("finds the API and its models, or names the cause", async () => {
    const model = await startModelServer({ token: "key" });
    const root = new URL(model.url).origin;
    const probe = (kind, token) => probeServer({ kind, address: root, token }).catch(({ problem }) => problem.code);
    expect(await probe("openai", "key")).toEqual({
      address: model.url,
      models: [{ id: MODEL }, { id: "other-model" }],
    });
    expect([await probe("openai", "bad"), await probe("ollama", "key")]).toEqual(["token-refused", "wrong-server"]);
    await model.stop();
    expect(await probe("openai", "key")).toBe("unreachable");
  });

  it("knows a gateway with no list by its chat endpoint", async () => {
    const fetch = async (url) =>
      url === "http://127.0.0.1/messages"
        ? new Response("model: required", { status: 400 })
        : new Response("", { status: 404 });
    const server = { address: "http://127.0.0.1", model: "m", fetch };
    expect(await probeServer({ ...server, kind: "anthropic" })).toEqual({ address: "http://127.0.0.1" });
    await expect(probeServer({ ...server, kind: "openai" })).rejects.toThrow("wrong-server");
  });

  it("never repeats a key that the server quotes", async () => {
    const fetch = async () => Response.json({ error: "Wrong key: sk-secret-1" }, { status: 401 });
    const probe = probeServer({ kind: "openai", address: "http://127.0.0.1", token: "sk-secret-1", fetch });
    await expect(probe).rejects.toThrow("token-refused: Wrong key: [token]");
  });
});

it("never repeats a key that a stream's error quotes", async () => {
  const fetch = async () => new Response('data: {"error":{"message":"No credit on sk-secret-1"}}\n\n');
  const models = serverModels({ kind: "openai", address: "http://127.0.0.1", token: "sk-secret-1", model: "m", fetch });
  const { ask } = await openThread(modelAgent({ models }), { runtime: new FakeRuntime() });
  expect((await ask("a")).run.error.message).toBe("No credit on [token]");
});

it("the demo says that it is scripted, calls a tool and asks for an approval", async () => {
  const runtime = new FakeRuntime();
  const { send, call, state, texts } = await openThread(demoAgent(runtime), { runtime });
  await send(userMessage("a", "three short words"));
  await runtime.advance(10_000);
  const [request] = state().run.inputRequests;
  await call("run/input", { requestId: request.id, response: { decision: "approve" } });
  await runtime.advance(10_000);
  expect(state().head.parts.filter(({ type }) => type === "tool")).toMatchObject([
    { output: { words: 3 } },
    { state: "done" },
  ]);
  expect((await texts())[1]).toMatch(/^\*\*Scripted demo.*The die shows \*\*[1-6]/s);
});
