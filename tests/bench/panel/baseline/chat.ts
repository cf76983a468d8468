import { EventSourceParserStream } from "eventsource-parser/stream";

export const history = await (await fetch("thread.json")).json();

/** Asks the model, and passes on each piece of its reply. */
export async function complete(messages, onText) {
  const response = await fetch(`${MODEL_URL}/chat/completions`, { method: "POST", body: JSON.stringify({ messages }) });
  const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  for await (const { data } of events) if (data !== "[DONE]") onText(JSON.parse(data).choices[0].delta.content ?? "");
}
