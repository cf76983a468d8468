/**
 * A quick model sends a token every few milliseconds, and each costs a trip through the SDK's streams and schemas.
 * Nobody reads at that grain, so a run of plain deltas becomes one. Any other event passes at once, behind them.
 */
import { createParser } from "eventsource-parser";
import type { Runtime } from "../../io/runtime.ts";

/** Text after a quiet spell passes at once, and what follows it waits at most this long. */
const GATHER_MS = 33;
const MAX_EVENT_CHARS = 2 ** 26;
const TEXT_KEYS = new Set(["content", "reasoning_content", "reasoning"]);

type Plain = { readonly key: string; readonly text: string };

/** What an event adds, if that is some text and nothing else. */
function plainOf(data: string): Plain | undefined {
  try {
    const { choices, error } = JSON.parse(data);
    const [{ delta, finish_reason }] = choices;
    const [key = "", other] = Object.keys(delta).filter((key) => key !== "role" && delta[key]);
    const isPlain = TEXT_KEYS.has(key) && typeof delta[key] === "string" && !(other || finish_reason || error);
    return isPlain ? { key, text: delta[key] } : undefined;
  } catch {
    return undefined;
  }
}

function gathered(body: ReadableStream<Uint8Array>, runtime: Runtime): ReadableStream<Uint8Array> {
  const [reader, decoder, encoder] = [body.getReader(), new TextDecoder(), new TextEncoder()];
  let output: ReadableStreamDefaultController<Uint8Array> | undefined;
  let held: Plain | undefined;
  let cancelWait: (() => void) | undefined;

  const pass = (data: string) => output?.enqueue(encoder.encode(`data: ${data.replaceAll("\n", "\ndata: ")}\n\n`));
  const release = () => {
    if (held) pass(JSON.stringify({ choices: [{ delta: { [held.key]: held.text } }] }));
    held = undefined;
  };
  const tick = () => {
    cancelWait = held && runtime.after(GATHER_MS, tick);
    release();
  };
  const parser = createParser({
    maxBufferSize: MAX_EVENT_CHARS,
    onEvent({ data }) {
      const plain = plainOf(data);
      if (plain?.key !== held?.key) release();
      if (plain) held = { key: plain.key, text: (held?.text ?? "") + plain.text };
      else pass(data);
    },
  });

  async function pump(): Promise<void> {
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      parser.feed(decoder.decode(read.value, { stream: true }));
      if (!cancelWait) tick();
    }
  }

  function end(): void {
    cancelWait?.();
    release();
    output?.close();
    reader.cancel().catch(() => {});
  }

  return new ReadableStream({
    start(controller) {
      output = controller;
      // An error would drop what is on its way. A stream that ends with no finish is known to have been cut.
      pump().then(end, end);
    },
    cancel() {
      output = undefined;
      end();
    },
  });
}

/** For an OpenAI-compatible provider, whose requests all stream. */
export function gathering(send: typeof fetch, runtime: Runtime): typeof fetch {
  return async (url, init) => {
    const response = await send(url, init);
    return response.ok && response.body ? new Response(gathered(response.body, runtime), response) : response;
  };
}
