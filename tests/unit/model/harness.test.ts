import { expect, test } from "vitest";
import { HARNESS_PROTOCOL, INTEREST_PROTOCOL, readThread, readWindows } from "../../../lib/model/harness.ts";

test("a message without a number gets one that the cache can use as a key", () => {
  const windows = [{ ns: "main", before: 1, chain: [{ id: "m" }] }];
  const [{ content }] = readWindows([
    { protocol: INTEREST_PROTOCOL, main: true, value: { windows } },
    { protocol: HARNESS_PROTOCOL, key: ["t", "main", "m"], value: { id: "m", role: "user", parts: [] } },
  ]);
  expect(content.messages).toMatchObject([{ id: "m", seq: 0 }]);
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
