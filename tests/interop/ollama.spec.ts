import { expect, test } from "../support/extension.ts";
import { SMOL, startOllama } from "../support/ollama.ts";

test("the panel chats with a real Ollama, which refuses an extension's Origin", async ({ sidewire }) => {
  test.setTimeout(900_000);
  const ollama = await startOllama();
  try {
    expect((await fetch(`${ollama.url}/api/tags`, { headers: { origin: "chrome-extension://any" } })).status).toBe(403);
    await sidewire.addConnection({ kind: "Ollama", address: ollama.url.replace("http://", ""), model: SMOL });
    const panel = await sidewire.openPanel();
    await panel.button("New thread").click();
    await panel.send("What is the capital of France?");
    await expect(panel.replies).toContainText("Paris", { timeout: 300_000 });
  } finally {
    await ollama.stop();
  }
});
