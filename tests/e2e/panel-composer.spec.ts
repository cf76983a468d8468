import { expect, test } from "../support/extension.ts";
import { choose, converse, expectAccessible, stallWrites } from "../support/panel.ts";

const chipsOf = (panel) => panel.page.getByRole("list", { name: "Attachments" }).getByRole("listitem");

test.beforeEach(({ sidewire, model }) => sidewire.addModel(model));

test("each thread keeps its draft, across a reload and in another view", async ({ sidewire }) => {
  const panel = await sidewire.panelInTab();
  await converse(panel, "first thread");
  await panel.composer.fill("half a thought");
  await panel.button("New thread").click();
  await expect(panel.composer).toHaveValue("");
  await panel.composer.fill("another");
  const other = await sidewire.panelInTab();
  await expect(other.composer).toHaveValue("another");
  await other.button("Threads").click();
  await other.page.getByRole("button", { name: /^first thread/ }).click();
  await expect(panel.composer).toHaveValue("half a thought");
  await panel.page.reload();
  await expect(panel.composer).toHaveValue("half a thought");
});

test("Enter that confirms an input method's candidate does not send", async ({ sidewire, model }) => {
  const panel = await sidewire.panelInTab();
  await panel.composer.focus();
  const session = await panel.page.context().newCDPSession(panel.page);
  await session.send("Input.imeSetComposition", { text: "にほん", selectionStart: 3, selectionEnd: 3 });
  await session.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
  await session.send("Input.insertText", { text: "日本" });
  await panel.page.keyboard.press("Shift+Enter");
  await panel.page.keyboard.type("ok\n");
  await expect(panel.replies).toHaveCount(1);
  expect(model.prompts()).toEqual(["日本\nok"]);
});

test("a message sent just as the worker dies arrives once", async ({ sidewire, model }) => {
  const panel = await sidewire.panelInTab();
  await converse(panel, "before");
  await panel.composer.fill("during");
  await sidewire.killWorker();
  await panel.composer.press("Enter");
  await panel.composer.press("Enter");
  await expect(panel.replies).toHaveText(["Reply to before", "Reply to during"]);
  await converse(panel, "after");
  expect(model.prompts()).toEqual(["before", "during", "after"]);
});

test("a refused message stays in the composer, with the reason", async ({ sidewire }) => {
  const panel = await sidewire.panelInTab();
  const text = "word ".repeat(40_001);
  await panel.composer.fill(text);
  await panel.composer.press("Enter");
  await expect(panel.page.getByRole("alert")).toBeVisible();
  await expect(panel.composer).toHaveValue(text);
});

test("files by picker, drop and paste become chips that preview, detach and send", async ({ sidewire, model }) => {
  const panel = await sidewire.panelInTab();
  const { page } = panel;
  const picking = page.waitForEvent("filechooser");
  await choose(panel.button("Attach"), "Files…");
  await (await picking).setFiles({ name: "a.ts", mimeType: "video/mp2t", buffer: Buffer.from("const naïve = 1;") });
  await expect(chipsOf(panel)).toHaveCount(1);
  await panel.composer.evaluate((input) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["dropped"], "b.txt", { type: "text/plain" }));
    input.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  });
  await expect(chipsOf(panel)).toHaveCount(2);
  await panel.composer.evaluate((input) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "a line of a log\n".repeat(1000));
    input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  });
  await expect(chipsOf(panel)).toHaveText([/a\.ts/, /b\.txt/, /Pasted text/]);
  await expect(panel.composer).toHaveValue("");
  await expectAccessible(page);

  await panel.button("a.ts").click();
  await expect(page.getByRole("dialog")).toContainText("const naïve = 1;");
  await page.keyboard.press("Escape");
  await panel.button("Detach b.txt").click();
  await expect(chipsOf(panel)).toHaveCount(2);

  model.respond = (turn) => turn.text("Seen").finish();
  await converse(panel, "look");
  await expect(chipsOf(panel)).toHaveCount(0);
  await expect(panel.questions).toContainText("a.ts");
  expect(model.prompts()[0]).toMatch(/const naïve = 1;.*a line of a log.*look/s);
  expect(model.prompts()[0]).not.toContain("dropped");
});

test("a file past the limit is refused at once", async ({ sidewire }) => {
  const panel = await sidewire.panelInTab();
  const file = { name: "huge.log", mimeType: "text/plain", buffer: Buffer.alloc(6 * 1024 * 1024, "x") };
  await panel.page.locator("input[type=file]").setInputFiles(file);
  await expect(panel.page.getByRole("alert")).toContainText("huge.log");
  await expect(chipsOf(panel)).toHaveCount(0);
});

test("the model and system prompt are set before the first message, and changed after it", async ({
  sidewire,
  model,
}) => {
  const panel = await sidewire.panelInTab();
  await panel.page.getByLabel("Model").selectOption("other-model");
  await panel.page.getByLabel("System prompt").fill("Be brief.");
  await converse(panel, "one");
  expect(model.turns[0].body).toMatchObject({ model: "other-model", messages: [{ content: "Be brief." }, {}] });

  await panel.button("other-model").click();
  await panel.page.getByLabel("Model").selectOption("test-model");
  await expectAccessible(panel.page);
  await panel.button("Apply").click();
  await expect(panel.button("test-model")).toBeVisible();
  await converse(panel, "two");
  expect(model.turns[1].body.model).toBe("test-model");
});

test("quick messages stay apart, also the same words twice and with the caret moved", async ({ sidewire, model }) => {
  await sidewire.addModel(model);
  const panel = await sidewire.openPanel();
  const { keyboard } = panel.page;
  const enter = {
    typed: (text) => keyboard.type(text),
    filled: (text) => panel.composer.fill(text),
    moved: (text) => keyboard.press("End").then(() => keyboard.type(text)),
  };
  const sent = [];
  await panel.composer.focus();
  for (const write of Object.values(enter)) {
    for (const text of ["y", "y", "go on", "go on"]) {
      await write(text);
      await keyboard.press("Enter");
      sent.push(text);
    }
  }
  await keyboard.press("Enter");
  await expect.poll(model.prompts).toEqual(sent);
  await expect(panel.composer).toHaveValue("");
});

test.describe("a message that is not stored yet gives way to", () => {
  const edits = {
    keys: ({ keyboard }) => keyboard.type("日本"),
    "an input method": async (page) => {
      const session = await page.context().newCDPSession(page);
      await session.send("Input.imeSetComposition", { text: "にほん", selectionStart: 3, selectionEnd: 3 });
      await session.send("Input.insertText", { text: "日本" });
    },
  };
  for (const [name, edit] of Object.entries(edits)) {
    test(name, async ({ sidewire, model }) => {
      const panel = await sidewire.panelInTab();
      await converse(panel, "before");
      await panel.composer.fill("sent");
      const resume = await stallWrites(panel.page);
      await panel.composer.press("Enter");
      await expect(panel.composer).toHaveValue("sent");
      await edit(panel.page);
      await expect(panel.composer).toHaveValue("日本");
      await resume.evaluate((resume) => resume());
      await expect.poll(model.prompts).toEqual(["before", "sent"]);
      await expect(panel.composer).toHaveValue("日本");
    });
  }
});

test("Undo does not turn a message that is not stored yet into a second one", async ({ sidewire, model }) => {
  const panel = await sidewire.panelInTab();
  const { keyboard } = panel.page;
  await converse(panel, "before");
  await keyboard.type("sent");
  for (const key of ["ArrowLeft", "End", "!"]) await keyboard.press(key);
  const resume = await stallWrites(panel.page);
  for (const key of ["Enter", "ControlOrMeta+Z", "Enter"]) await keyboard.press(key);
  await resume.evaluate((resume) => resume());
  await expect(panel.composer).toHaveValue("");
  await converse(panel, "after");
  await expect.poll(model.prompts).toEqual(["before", "sent!", "after"]);
});
