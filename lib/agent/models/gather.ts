/**
 * A quick model sends a token every few milliseconds, and each costs a trip through the SDK's streams and schemas.
 * Nobody reads at that grain, so a run of plain deltas becomes one. Any other event passes at once, behind them.
 */
import type { Runtime } from "../../io/runtime.ts";
import type { Plain, StreamFormat } from "./deltas.ts";

/** Text after a quiet spell passes at once, and what follows it waits at most this long. */
const GATHER_MS = 33;

type Held = Plain & { readonly event: unknown };

function holdable(format: StreamFormat, data: string): Held | undefined {
  try {
    const event = JSON.parse(data);
    const plain = format.plainOf(event);
    return plain && { ...plain, event };
  } catch {
    return undefined;
  }
}

function gathered(body: ReadableStream<Uint8Array>, format: StreamFormat, runtime: Runtime): ReadableStream {
  const [reader, decoder, encoder] = [body.getReader(), new TextDecoder(), new TextEncoder()];
  let output: ReadableStreamDefaultController<Uint8Array> | undefined;
  let held: Held | undefined;
  let cancelWait: (() => void) | undefined;

  const pass = (data: string) => output?.enqueue(encoder.encode(format.frame(data)));
  const release = () => {
    if (held) pass(JSON.stringify(held.event));
    held = undefined;
  };
  const tick = () => {
    cancelWait = held && runtime.after(GATHER_MS, tick);
    release();
  };
  const feed = format.split((data) => {
    const next = holdable(format, data);
    if (next?.field !== held?.field || next?.block !== held?.block) release();
    if (!next) pass(data);
    else if (held) held.delta[held.field] += next.delta[next.field] as string;
    else held = next;
  });

  async function pump(): Promise<void> {
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      feed(decoder.decode(read.value, { stream: true }));
      if (!cancelWait) tick();
    }
    feed("\n");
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

/** For a provider whose requests all stream. */
export function gathering(send: typeof fetch, format: StreamFormat, runtime: Runtime): typeof fetch {
  return async (url, init) => {
    const response = await send(url, init);
    return response.ok && response.body ? new Response(gathered(response.body, format, runtime), response) : response;
  };
}
