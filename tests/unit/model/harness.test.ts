import { expect, test } from "vitest";
import { HARNESS_PROTOCOL, INTEREST_PROTOCOL, readThread, readWindows } from "../../../lib/model/harness.ts";

function messageFrom(fields) {
  const windows = [{ ns: "main", before: 1, chain: [{ id: "m" }] }];
  const [{ content }] = readWindows([
    { protocol: INTEREST_PROTOCOL, main: true, value: { windows } },
    { protocol: HARNESS_PROTOCOL, key: ["t", "main", "m"], value: { id: "m", role: "user", parts: [], ...fields } },
  ]);
  return content.messages[0];
}

test("a message without a number gets one that the cache can use as a key", () => {
  expect(messageFrom({})).toMatchObject({ id: "m", seq: 0 });
});

test("a malformed message is left with only what can be drawn, and with its host's own metadata", () => {
  const file = { type: "file", url: "data:,", mediaType: "image/png" };
  const tool = { type: "tool", toolInvocationId: "t", toolName: "look", input: {} };
  const { error, metadata, parts } = messageFrom({
    error: { not: "text" },
    metadata: { own: 1, notices: [null, { code: 5, detail: {} }, { code: "retrying", detail: "soon" }] },
    parts: [
      { ...file, filename: {} },
      { ...tool, metadata: { own: 2, purpose: {}, diff: 7, images: [null, { type: "text", text: "" }, file] } },
      { ...tool, metadata: { images: 5 } },
    ],
  });
  expect({ error, metadata, parts }).toEqual({
    metadata: { own: 1, notices: [{ code: "unexpected" }, { code: "retrying", detail: "soon" }] },
    parts: [file, { ...tool, metadata: { own: 2, images: [file] } }, { ...tool, metadata: { images: [] } }],
  });
});

test("a malformed request is left with only what its form can draw", () => {
  const inputRequests = [
    { id: "a", type: "tool-approval", toolName: { not: "text" }, detail: "rm -r" },
    { id: "b", type: "questions", questions: [{ question: "Which?", options: [{ label: 1 }, { label: "This" }] }, 7] },
    { id: "c", type: "questions" },
  ];
  expect(readThread({ runs: [{ status: "input-required", inputRequests }] }).runs[0].inputRequests).toEqual([
    { id: "a", type: "tool-approval", detail: "rm -r" },
    {
      id: "b",
      type: "questions",
      questions: [{ question: "Which?", multiple: false, options: [{ label: "This", recommended: false }] }],
    },
    { id: "c", type: "questions", questions: [] },
  ]);
});
