import { describe, expect, it } from "vitest";
import { ProblemError } from "../../../lib/model/problem.ts";
import { filePart, manualAgent, openThread, userMessage } from "../../support/agent-thread.ts";
import { drain } from "../../support/fake-runtime.ts";

const APPROVAL = { id: "q", type: "tool-approval", toolCallId: "c" };

async function running(...waiting) {
  const agent = manualAgent();
  const thread = await openThread(agent);
  for (const id of ["a", ...waiting]) await thread.send(id);
  const answer = (text, requests) => {
    agent.turn.write("text", text);
    agent.turn.end(requests);
    return drain();
  };
  return { ...thread, agent, answer };
}

describe("sending", () => {
  it("answers queued messages one at a time, and all the steers together first", async () => {
    const { send, answer, texts, state } = await running("b", "c");
    await send("s1", { behavior: "steer" });
    await send("s2", { behavior: "steer" });
    for (const text of ["A", "S", "B", "C"]) await answer(text);
    expect(await texts()).toEqual(["a", "A", "s1", "s2", "S", "b", "B", "c", "C"]);
    expect(state().run).toBeUndefined();
    expect(state().head).toMatchObject({ status: "completed", parts: [{ state: "done" }] });
  });

  it("gives the live run's id to a sender that did not know of it", async () => {
    const { send } = await running();
    expect(await send("b", { runId: "fresh" })).toEqual({ runId: "r" });
  });

  it("preempts: the live reply is kept as far as it got, and the queue keeps its turn", async () => {
    const { agent, send, branch, queues } = await running("b");
    const first = agent.turn;
    first.write("text", "half");
    await send("p", { behavior: "preempt" });
    first.write("text", " too late");
    first.end();
    await drain();
    expect(first.signal.aborted).toBe(true);
    expect(await branch()).toMatchObject([
      {},
      { status: "interrupted", parts: [{ text: "half" }] },
      { id: "p" },
      { parts: [] },
    ]);
    expect(queues()).toEqual([[], ["b"]]);
  });

  it.each([
    [{ messageId: "d", insertAfter: null }, ["d", "b", "c"]],
    [{ messageId: "b", insertBefore: null }, ["c", "d", "b"]],
    [{ messageId: "d", insertAfter: "b", insertBefore: "c" }, ["b", "d", "c"]],
    [{ messageId: "c" }, ["b", "c", "d"]],
    [{ message: userMessage("c", "again") }, ["b", "c", "d"]],
    [{ message: userMessage("e"), insertBefore: "c" }, ["b", "e", "c", "d"]],
  ])("places %j", async (params, order) => {
    const { call, queues } = await running("b", "c", "d");
    await call("run/enqueue", params);
    expect(queues()).toEqual([[], order]);
  });

  it("promotes and takes back what is queued; steering what has gone is no fault", async () => {
    const { call, queues } = await running("b", "c");
    await call("run/steer", { messageId: "c" });
    await call("run/steer", { messageId: "a" });
    await call("run/dequeue", { messageId: "b" });
    expect(queues()).toEqual([["c"], []]);
  });

  const image = { id: "x", role: "user", parts: [filePart("a.png", "image/png", "x")] };
  const remote = {
    id: "x",
    role: "user",
    parts: [{ type: "file", mediaType: "text/plain", url: "http://127.0.0.1/a" }],
  };
  it.each([
    ["run/enqueue", { message: userMessage("a") }, "duplicate-id"],
    ["run/enqueue", { message: userMessage("x"), runAnchorMessageId: null }, "wrong-anchor"],
    ["run/enqueue", { message: userMessage("x"), runAnchorMessageId: "nope" }, "unknown-id"],
    ["run/enqueue", { message: userMessage("x", "x", { parentId: "nope" }) }, "unknown-id"],
    ["run/enqueue", { message: userMessage("x", "x", { parts: [] }) }, "invalid-message"],
    ["run/enqueue", { message: userMessage("x", "x", { "~admit": 1 }) }, "invalid-message"],
    ["run/enqueue", { message: remote }, "invalid-message"],
    [
      "run/enqueue",
      { message: { ...remote, parts: [{ ...remote.parts[0], url: "data:;base64,%%" }] } },
      "invalid-message",
    ],
    ["run/enqueue", { message: image }, "capability-missing"],
    ["run/enqueue", {}, "invalid-message"],
    ["run/enqueue", { messageId: "a" }, "already-dispatched"],
    ["run/enqueue", { messageId: "b", insertAfter: "a" }, "unknown-anchor"],
    ["run/enqueue", { message: userMessage("x"), insertAfter: null, insertBefore: "c" }, "not-adjacent"],
    ["run/dequeue", { messageId: "nope" }, "unknown-id"],
    ["run/dequeue", { messageId: "a" }, "already-dispatched"],
    ["run/stop", { runId: "other" }, "wrong-state"],
    ["run/stop", { epoch: 7 }, "wrong-state"],
    ["run/continue", {}, "wrong-state"],
    ["run/input", { requestId: "q", response: {} }, "wrong-state"],
    ["run/edit", { message: userMessage("x"), sourceId: "a", runAnchorMessageId: "a" }, "wrong-anchor"],
    ["run/edit", { message: userMessage("b"), sourceId: "a", runAnchorMessageId: null }, "duplicate-id"],
    ["run/reload", { sourceId: "a", runAnchorMessageId: null }, "invalid-message"],
  ])("refuses %s %j as %s, and leaves the run alone", async (method, params, reason) => {
    const { call, state, agent } = await running("b", "c");
    const { run } = state();
    await expect(call(method, params)).rejects.toMatchObject({ reason });
    expect(state().run).toBe(run);
    expect(agent.turn.signal.aborted).toBe(false);
  });

  it("needs an anchor when there is no run, and holds 50 in a queue", async () => {
    const idle = await openThread(manualAgent());
    await expect(idle.call("run/enqueue", { message: userMessage("x") })).rejects.toMatchObject({
      reason: "invalid-message",
    });
    const { send } = await running(...Array.from({ length: 50 }, (_, index) => `m${index}`));
    await expect(send("more")).rejects.toMatchObject({ reason: "queue-full" });
  });
});

describe("a halted run", () => {
  const halts = {
    stopped: ({ call }) => call("run/stop", { epoch: 1 }),
    error: ({ agent }) => drain(agent.turn.fail(new ProblemError("model-error", "no"))),
  };

  it.each(Object.keys(halts))("when %s, runs a new message at once if nothing waits", async (status) => {
    const thread = await running();
    await halts[status](thread);
    expect(thread.state().run.status).toBe(status);
    await thread.send("b");
    expect(thread.state().run).toEqual({ runId: "r", epoch: 2, status: "running", queue: [], steerQueue: [] });
  });

  it.each(Object.keys(halts))("when %s with a queue, waits for Continue and keeps the order", async (status) => {
    const thread = await running("b");
    thread.agent.turn.write("text", "half");
    await halts[status](thread);
    await thread.send("c");
    expect(thread.agent.turns).toHaveLength(1);
    await thread.call("run/continue");
    for (const text of ["rest", "B", "C"]) await thread.answer(text);
    expect(await thread.texts()).toEqual(["a", "half", "rest", "b", "B", "c", "C"]);
  });

  it("starts a reply that had nothing over, in its own place", async () => {
    const thread = await running();
    await halts.error(thread);
    expect(thread.state()).toMatchObject({
      head: { status: "failed", error: "no" },
      run: { error: { code: "model-error" } },
    });
    await thread.call("run/continue");
    await thread.answer("A");
    expect(await thread.texts()).toEqual(["a", "A"]);
    expect(thread.state().head.error).toBeUndefined();
  });
});

describe("input", () => {
  it("resumes the same reply once every request is answered", async () => {
    const { answer, call, agent, texts } = await running();
    await answer("may I?", [APPROVAL, { ...APPROVAL, id: "q2" }]);
    const approve = (requestId, response = { decision: "approve" }) => call("run/input", { requestId, response });
    await expect(approve("q", { decision: "maybe" })).rejects.toMatchObject({ reason: "invalid-message" });
    await expect(approve("nope")).rejects.toMatchObject({ reason: "unknown-id" });
    await expect(call("run/stop")).rejects.toMatchObject({ reason: "wrong-state" });
    await approve("q");
    await expect(approve("q")).rejects.toMatchObject({ reason: "already-answered" });
    expect(agent.turns).toHaveLength(1);
    await approve("q2");
    expect(agent.turn.answers.map(({ response }) => response.decision)).toEqual(["approve", "approve"]);
    await answer("done");
    expect(await texts()).toEqual(["a", "may I?\n\ndone"]);
  });

  it("lets a queued message wait, and a steer pass over the question", async () => {
    const { answer, send, agent, state } = await running();
    await answer("may I?", [APPROVAL]);
    await send("b");
    expect(state().run.status).toBe("input-required");
    await send("s", { behavior: "steer" });
    expect(agent.turn.answers).toEqual([{ ...APPROVAL, response: null }]);
    expect(agent.turn.steered()).toBe(true);
  });
});

describe("branches", () => {
  it("forks on edit and reload, and goes on from any message by parentId", async () => {
    const { answer, call, send, state, texts, thread } = await running();
    await answer("A");
    const first = state().head.id;
    await call("run/reload", { sourceId: first, runAnchorMessageId: "a" });
    const second = state().head.id;
    await call("run/edit", { message: userMessage("e"), sourceId: "a", runAnchorMessageId: null });
    await answer("E");
    expect(await texts()).toEqual(["e", "E"]);
    await expect(send("x", { runAnchorMessageId: first })).rejects.toMatchObject({ reason: "wrong-anchor" });
    await send(userMessage("b", "b", { parentId: first }));
    await answer("B");
    expect(await texts()).toEqual(["a", "A", "b", "B"]);
    const { siblings } = await thread.transcript.stretch(1, 1, 2);
    expect(siblings).toEqual([["a", "e"], [first, second], ["b"]]);
  });
});

it("titles and lists the thread as its run goes", async () => {
  const agent = manualAgent();
  const { send, listing } = await openThread(agent);
  await send(userMessage("a", `  two\nlines ${"😀".repeat(90)}`));
  expect(listing.rows.get()).toMatchObject([{ id: "t", title: `two lines ${"😀".repeat(70)}`, activity: "running" }]);
  await drain(agent.turn.end([APPROVAL]));
  expect(listing.row("t").activity).toBe("waiting");
});

it("never shows half of a surrogate pair", async () => {
  const { agent, texts } = await running();
  agent.turn.write("text", "a\ud83d");
  expect((await texts())[1]).toBe("a");
  agent.turn.write("text", "\ude00\udc00");
  expect((await texts())[1]).toBe("a😀\ufffd");
});
