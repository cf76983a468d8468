import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, test } from "../support/extension.ts";
import { expectAccessible } from "../support/panel.ts";
import { listen, ROOT } from "../support/process.ts";

const CODE = `const wide = "${"long ".repeat(40)}";\n\tdone(wide);`;
const REPLY = [
  "$5 or $10, see $HOME and \\(x^2\\)",
  "Use <input> with Vec<T>",
  "שלום npm install!",
  "English again, with [a reference][late] and [a trap](javascript:alert(1)).",
  "- [x] done\n- [ ] open",
  `\`\`\`js\n${CODE}\n\`\`\``,
  `|${" heading |".repeat(9)}\n|${"-|".repeat(9)}\n|${" cell |".repeat(9)}`,
  "[late]: https://a.invalid/",
  "The end.",
].join("\n\n");

/** A panel at its narrowest, and the model's open turn. */
async function ask(sidewire, model) {
  await sidewire.addModel(model);
  const panel = await sidewire.panelInTab({ width: 320, height: 800 });
  const turn = model.next();
  await panel.send("go");
  return { ...panel, turn: await turn, reply: panel.replies.last().locator(".markdown") };
}

test("a streamed reply is drawn faithfully, and as it is after a reload", async ({ sidewire, model }) => {
  const { page, turn, reply, button } = await ask(sidewire, model);
  for (const chunk of REPLY.match(/.{1,23}/gs)) {
    turn.text(chunk);
    await page.evaluate(() => new Promise(requestAnimationFrame));
  }
  turn.finish();
  await expect(reply).toContainText("The end.");
  await expect(button("Stop")).toBeHidden();

  await expect(reply.locator(".katex annotation")).toHaveText(["x^2"]);
  await expect(reply).toContainText("$5 or $10, see $HOME and ");
  await expect(reply).toContainText("Use <input> with Vec<T>");
  await expect(reply.getByText("שלום")).toHaveCSS("direction", "rtl");
  await expect(reply.getByText("English again")).toHaveCSS("direction", "ltr");
  await expect(reply.getByRole("link")).toHaveAttribute("href", "https://a.invalid/");
  await expect(reply.locator(".hl-keyword")).toHaveText("const");
  for (const box of [reply.locator("pre"), reply.locator(".md-table")]) {
    expect(await box.evaluate(({ scrollWidth, clientWidth }) => scrollWidth > 320 && clientWidth < 320)).toBe(true);
  }
  await expectAccessible(page);

  const streamed = await reply.innerHTML();
  await page.reload();
  await expect.poll(() => reply.innerHTML()).toBe(streamed);
});

test("a huge code block is one block, and Copy gives all of it", async ({ sidewire, model }) => {
  const { turn, reply, composer, page } = await ask(sidewire, model);
  const code = Array.from({ length: 6000 }, (_, line) => (line % 9 ? `\tlet v${line} = "${line}";` : "")).join("\n");
  turn.text(`\`\`\`js\n${code}\n\`\`\`\n\nThe end.`).finish();
  await expect(reply.getByText("The end.")).toBeVisible();
  expect(await reply.locator("pre").textContent()).toBe(code);

  await reply.getByRole("button", { name: "Copy" }).press("Enter");
  await expect(reply.getByRole("button", { name: "Copied" })).toBeAttached();
  await composer.focus();
  await page.evaluate(() =>
    addEventListener("paste", (event) => (window.pasted = event.clipboardData.getData("text")), true),
  );
  await page.keyboard.press("ControlOrMeta+V");
  await expect.poll(() => page.evaluate(() => window.pasted)).toBe(code);
});

test("the start of a huge reply is not painted until the reader goes there", async ({ sidewire, model }) => {
  const { turn, reply, button } = await ask(sidewire, model);
  turn.text(`The start.\n\n${"Some **more** of it.\n\n".repeat(6000)}The end.`).finish();
  await expect(reply.getByText("The end.")).toBeVisible();
  await expect(button("Stop")).toBeHidden();

  const start = reply.getByText("The start.");
  const isPainted = () => start.evaluate((text) => text.checkVisibility({ contentVisibilityAuto: true }));
  await expect.poll(isPainted).toBe(false);
  await start.evaluate((text) => text.scrollIntoView());
  await expect.poll(isPainted).toBe(true);
});

test("an image is requested only after a click, and without cookies", async ({ sidewire, model }) => {
  const requests = [];
  const server = createServer(({ url, headers }, response) => {
    if (url === "/chart.png") requests.push({ cookie: headers.cookie, referer: headers.referer });
    response.writeHead(200, { "content-type": "image/png", "set-cookie": "who=me" });
    response.end(readFileSync(join(ROOT, "public/icon/48.png")));
  });
  const origin = `http://127.0.0.1:${await listen(server)}`;
  await (await sidewire.context.newPage()).goto(`${origin}/sign-in`);

  const { turn, reply } = await ask(sidewire, model);
  turn.text(`![A chart](${origin}/chart.png) <img src="${origin}/chart.png">\n\nThe end.`).finish();
  await expect(reply).toContainText("The end.");
  expect(requests).toEqual([]);
  await reply.getByRole("button", { name: "Load image from 127.0.0.1" }).click();
  await expect(reply.getByRole("img", { name: "A chart" })).toHaveJSProperty("naturalWidth", 48);
  expect(requests).toEqual([{ cookie: undefined, referer: undefined }]);
  server.close().closeAllConnections();
});
