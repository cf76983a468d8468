import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { z } from "zod";
import { modelAgent } from "../../lib/agent/models/model-agent.ts";
import { probeServer } from "../../lib/agent/models/probe.ts";
import { serverModels } from "../../lib/agent/models/server.ts";
import { textOf } from "../../lib/model/message.ts";
import { filePart, openThread, userMessage } from "../support/agent-thread.ts";
import { SMOL, startOllama } from "../support/ollama.ts";

const QUESTION = "What is the capital of France?";

let ollama;
beforeAll(async () => {
  ollama = await startOllama();
});
afterAll(() => ollama?.stop());

async function chat(kind, options = {}) {
  const { address } = await probeServer({ kind, address: ollama.url, model: SMOL });
  const requests = [];
  const watched = (url, init) => {
    if (init.body?.includes('"messages"')) requests.push({ path: new URL(url).pathname, ...JSON.parse(init.body) });
    return fetch(url, init);
  };
  const models = serverModels({ kind, address, model: SMOL, fetch: watched });
  return { requests, ...(await openThread(modelAgent({ models, ...options }))) };
}

const noticesOf = ({ head }) => head.metadata?.notices.map(({ code }) => code);

describe.each([
  ["openai", "/v1/chat/completions"],
  ["anthropic", "/v1/messages"],
  ["ollama", "/api/chat"],
])("a real Ollama as %s", (kind, path) => {
  it("is found from a whole endpoint, and says which models it has", async () => {
    const { models } = await probeServer({ kind, address: ollama.url + path });
    expect(models).toEqual([{ id: `${SMOL}:latest` }]);
    await expect(probeServer({ kind, address: ollama.url, model: "absent" })).rejects.toThrow("model-missing");
  });

  it("answers, without the tools that its model cannot take, and says so", async () => {
    const tools = { noop: { description: "Does nothing.", input: z.object({}), execute: () => null } };
    const { ask, requests } = await chat(kind, { tools });
    const state = await ask(userMessage("a", QUESTION));
    expect([state.run, textOf(state.head)]).toEqual([undefined, expect.stringContaining("Paris")]);
    expect(noticesOf(state)).toContain("tools-unsupported");
    expect(requests.map((request) => [request.path, request.tools])).toEqual([[path, undefined]]);
  });

  it("refuses an image, which the server would drop", async () => {
    const { send } = await chat(kind);
    const message = { id: "a", role: "user", parts: [filePart("a.png", "image/png", "x")] };
    await expect(send(message)).rejects.toMatchObject({ reason: "capability-missing" });
  });

  it("is never left to cut a prompt: one that passes our estimate but not the model's context is refused", async () => {
    const { ask, requests } = await chat(kind);
    // Each digit is a token.
    const { run } = await ask(userMessage("a", "1234567890".repeat(900)));
    expect(run.error.code).toBe("context-exceeded");
    expect(requests).toMatchObject([{ path: "/api/chat", options: { num_ctx: 8192 } }]);
  });
});
