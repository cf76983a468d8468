import { once } from "node:events";
import { createServer } from "node:http";
import { expect, test } from "../support/extension.ts";
import { listen } from "../support/process.ts";

test("only the extension's own requests to a model lose their Origin", async ({ sidewire, model }) => {
  const site = createServer((_, response) => response.end("a page"));
  const origin = `http://127.0.0.1:${await listen(site)}`;
  try {
    await sidewire.addModel(model);
    const panel = await sidewire.openPanel();
    await panel.button("New thread").click();
    await panel.send("ours");
    await expect(panel.replies).toContainText("Reply to ours");

    const page = await sidewire.context.newPage();
    await page.goto(origin);
    const body = JSON.stringify({ messages: [{ role: "user", content: "theirs" }] });
    const url = `${model.url}/chat/completions`;
    await page.evaluate(async ({ url, body }) => void (await fetch(url, { method: "POST", mode: "no-cors", body })), {
      url,
      body,
    });
    expect(model.turns.map(({ prompt, headers }) => [prompt, headers.origin])).toEqual([
      ["ours", undefined],
      ["theirs", origin],
    ]);
  } finally {
    site.closeAllConnections();
    await once(site.close(), "close");
  }
});
