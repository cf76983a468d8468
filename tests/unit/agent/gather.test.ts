import { describe, expect, test } from "vitest";
import { ANTHROPIC_STREAM, OLLAMA_STREAM, OPENAI_STREAM } from "../../../lib/agent/models/deltas.ts";
import { gathering } from "../../../lib/agent/models/gather.ts";
import { drain, FakeRuntime } from "../../support/fake-runtime.ts";

const choice = (delta, finish_reason = null) => ({ id: "r", choices: [{ index: 0, delta, finish_reason }] });
const block = (delta, index = 0) => ({ type: "content_block_delta", index, delta });
const line = (message, done = false) => ({ model: "m", message: { role: "assistant", content: "", ...message }, done });

const SERVERS = {
  openai: {
    format: OPENAI_STREAM,
    text: (content) => choice({ role: "assistant", content }),
    thought: (reasoning_content) => choice({ reasoning_content }),
    call: choice({ content: "x", tool_calls: [{ index: 0, function: { arguments: "1" } }] }),
    last: choice({ content: "z" }, "stop"),
  },
  anthropic: {
    format: ANTHROPIC_STREAM,
    text: (text) => block({ type: "text_delta", text }),
    thought: (thinking) => block({ type: "thinking_delta", thinking }),
    call: block({ type: "input_json_delta", partial_json: "1" }),
    last: block({ type: "text_delta", text: "another block" }, 1),
  },
  ollama: {
    format: OLLAMA_STREAM,
    text: (content) => line({ content }),
    thought: (thinking) => line({ thinking }),
    call: line({ content: "x", tool_calls: [{ function: { name: "f", arguments: {} } }] }),
    last: line({ content: "z" }, true),
  },
};

async function open(format) {
  const runtime = new FakeRuntime();
  const { readable, writable } = new TransformStream();
  const source = writable.getWriter();
  const response = await gathering(async () => new Response(readable), format, runtime)("http://127.0.0.1");
  const events = [];
  const ended = (async () => {
    const feed = format.split((data) => data && events.push(JSON.parse(data)));
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) feed(text);
  })();
  const bytesOf = (event) => new TextEncoder().encode(format.frame(JSON.stringify(event)));
  async function send(...sent) {
    for (const event of sent) await source.write(bytesOf(event));
    await drain();
  }
  return { runtime, source, events, ended, send, bytesOf };
}

describe.each(Object.entries(SERVERS))("from %s", (_kind, { format, text, thought, call, last }) => {
  test("the first text passes at once, and what follows it closely passes as one", async () => {
    const { runtime, events, send } = await open(format);
    await send(text("a"), text("b"), text("c"));
    expect(events).toEqual([text("a")]);
    await runtime.advance(1000);
    await send(text("d"));
    expect(events).toEqual([text("a"), text("bc"), text("d")]);
  });

  test("any other event passes unchanged, behind the text before it", async () => {
    const { source, events, ended, send } = await open(format);
    const sent = [thought("a"), thought("b"), text("c"), call, call];
    await send(...sent);
    expect(events).toEqual(sent);
    await send(text("d"), last);
    await source.close();
    await ended;
    expect(events).toEqual([...sent, text("d"), last]);
  });

  test("an event may come a byte at a time", async () => {
    const { source, events, ended, bytesOf } = await open(format);
    for (const byte of bytesOf(text("é😀"))) await source.write(Uint8Array.of(byte));
    await source.close();
    await ended;
    expect(events).toEqual([text("é😀")]);
  });

  test("text that waits when the connection breaks is kept", async () => {
    const { source, events, ended, send } = await open(format);
    await send(text("a"), text("b"));
    await source.abort(new TypeError("terminated"));
    await ended;
    expect(events).toEqual([text("a"), text("b")]);
  });
});
