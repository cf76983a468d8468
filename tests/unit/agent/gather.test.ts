import { expect, test } from "vitest";
import { gathering } from "../../../lib/agent/models/gather.ts";
import { drain, FakeRuntime } from "../../support/fake-runtime.ts";

const event = (delta, finish_reason = null) => ({ id: "r", choices: [{ index: 0, delta, finish_reason }] });

async function open() {
  const runtime = new FakeRuntime();
  let source;
  const body = new ReadableStream({
    start(controller) {
      source = controller;
    },
  });
  const response = await gathering(async () => new Response(body), runtime)("http://127.0.0.1");
  const deltas = [];
  const ended = (async () => {
    for await (const text of response.body.pipeThrough(new TextDecoderStream()))
      deltas.push(JSON.parse(text.slice("data: ".length)).choices[0].delta);
  })();
  async function send(...events) {
    for (const each of events) source.enqueue(new TextEncoder().encode(`data: ${JSON.stringify(each)}\n\n`));
    await drain();
  }
  return { runtime, source, deltas, ended, send };
}

test("the first text passes at once, and what follows it closely passes as one", async () => {
  const { runtime, deltas, send } = await open();
  await send(event({ role: "assistant", content: "a" }), event({ content: "b" }), event({ content: "c" }));
  expect(deltas).toEqual([{ content: "a" }]);
  await runtime.advance(1000);
  await send(event({ content: "d" }));
  expect(deltas).toEqual([{ content: "a" }, { content: "bc" }, { content: "d" }]);
});

test("any other event passes unchanged and at once, behind the text before it", async () => {
  const { deltas, send } = await open();
  const call = { content: "x", tool_calls: [{ index: 0, function: { arguments: "1" } }] };
  const sent = [{ reasoning_content: "a" }, { reasoning_content: "b" }, { content: "c" }, call, call, { content: "d" }];
  await send(...sent.map((delta) => event(delta)), event({ content: "e" }, "stop"));
  expect(deltas).toEqual([...sent, { content: "e" }]);
});

test("text that waits when the connection breaks is kept", async () => {
  const { source, deltas, ended, send } = await open();
  await send(event({ content: "a" }), event({ content: "b" }));
  source.error(new TypeError("terminated"));
  await ended;
  expect(deltas).toEqual([{ content: "a" }, { content: "b" }]);
});
