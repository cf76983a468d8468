import { describe, expect, onTestFinished, test } from "vitest";
import { THREAD_PROTOCOL } from "../../../lib/agent/protocol.ts";
import { offerHeaders } from "../../../lib/statewire/wire/negotiation.ts";
import { command, conformance, enqueue, NETWORK } from "./conformance.ts";
import { dialSocket } from "./remote.ts";
import { startCloudflareExample } from "./workerd.ts";

describe("the thread host on Durable Objects", () => conformance(startCloudflareExample, NETWORK));

test("a message too large for a row is refused, and the thread goes on", async () => {
  const home = await startCloudflareExample({});
  onTestFinished(home.dispose);
  const peer = await dialSocket(`${home.url}/large`, "c", {
    ...offerHeaders([THREAD_PROTOCOL]),
    Authorization: `Bearer ${home.token}`,
  });
  const [method, params] = enqueue("See this");
  const file = { type: "file", mediaType: "image/png", url: `data:image/png;base64,${"A".repeat(5_000_000)}` };
  const large = { ...params, message: { ...params.message, parts: [file, ...params.message.parts] } };
  expect(await command(peer, 1, method, large)).toMatchObject({ type: "rejected" });
  expect(await command(peer, 2, method, params)).toMatchObject({ type: "result" });
});

test("the example serves nothing without a token", async () => {
  const home = await startCloudflareExample({ token: "" });
  onTestFinished(home.dispose);
  const response = await fetch(`${home.url}/stream`, { headers: { authorization: "Bearer " } });
  expect([response.status, await response.json()]).toEqual([503, { detail: expect.stringContaining("no token") }]);
});
