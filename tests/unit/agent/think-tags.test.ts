import { expect, it } from "vitest";
import { ThinkTags } from "../../../lib/agent/models/think-tags.ts";

function read(chunks) {
  const tags = new ThinkTags();
  const out = { reasoning: "", text: "" };
  for (const piece of [...chunks.flatMap((chunk) => [...tags.push(chunk)]), ...tags.end()]) {
    if (piece.type === "rethink") Object.assign(out, { reasoning: out.text, text: "" });
    else out[piece.type] += piece.text;
  }
  return [out.reasoning, out.text];
}

it.each([
  ["<think>hmm</think>\n\n42", "hmm", "42"],
  ["\n<think>a < b `</think>42 </think>", "a < b `", "42 </think>"],
  ["hmm</think>42", "hmm", "42"],
  ["<think>never ends</thi", "never ends</thi", ""],
  ["  <thin ice> and a <", "", "  <thin ice> and a <"],
  ["Close it with `</think>`.", "", "Close it with `</think>`."],
  ["```\n</think>\n```", "", "```\n</think>\n```"],
  ["Models write <think>so</think> first", "", "Models write <think>so</think> first"],
])("reads %j the same at every split", (whole, reasoning, text) => {
  expect(read([...whole])).toEqual([reasoning, text]);
  for (let at = 0; at <= whole.length; at++)
    expect(read([whole.slice(0, at), whole.slice(at)])).toEqual([reasoning, text]);
});
