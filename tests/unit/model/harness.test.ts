import { expect, test } from "vitest";
import { HARNESS_PROTOCOL, INTEREST_PROTOCOL, readWindows } from "../../../lib/model/harness.ts";

test("a message without a number gets one that the cache can use as a key", () => {
  const windows = [{ ns: "main", before: 1, chain: [{ id: "m" }] }];
  const [{ content }] = readWindows([
    { protocol: INTEREST_PROTOCOL, main: true, value: { windows } },
    { protocol: HARNESS_PROTOCOL, key: ["t", "main", "m"], value: { id: "m", role: "user", parts: [] } },
  ]);
  expect(content.messages).toMatchObject([{ id: "m", seq: 0 }]);
});
