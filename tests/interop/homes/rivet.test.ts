import { describe, expect, test } from "vitest";
import { conformance, NETWORK } from "./conformance.ts";
import { startRivetExample } from "./rivet.ts";

describe("the thread host on Rivet", () => conformance(startRivetExample, NETWORK));

test("the example does not start without a token", async () => {
  await expect(startRivetExample({ token: "" })).rejects.toThrow("has no token");
});
