import { describe, expect, onTestFinished, test } from "vitest";
import { conformance, NETWORK } from "./conformance.ts";
import { startCloudflareExample } from "./workerd.ts";

describe("the thread host on Durable Objects", () => conformance(startCloudflareExample, NETWORK));

test("the example serves nothing without a token", async () => {
  const home = await startCloudflareExample({ token: "" });
  onTestFinished(home.dispose);
  const response = await fetch(`${home.url}/stream`, { headers: { authorization: "Bearer " } });
  expect([response.status, await response.json()]).toEqual([503, { detail: expect.stringContaining("no token") }]);
});
