import { readFileSync } from "node:fs";
import { expect, test } from "../support/extension.ts";
import { choose, converse, expectAccessible, startReply } from "../support/panel.ts";

const rowsOf = (panel) => panel.page.locator(".thread-row");

test("the first run says how to begin, and turns into a chat once there is a connection", async ({
  sidewire,
  model,
}) => {
  const panel = await sidewire.panelInTab({ width: 320, height: 600 });
  await expect(panel.page.getByRole("heading", { level: 1 })).toBeVisible();
  await expectAccessible(panel.page);
  await sidewire.addModel(model);
  await converse(panel, "hello");
});

test("threads are switched, renamed, archived, deleted and found", async ({ sidewire, model }) => {
  await sidewire.addModel(model);
  const panel = await sidewire.panelInTab({ width: 480, height: 800 });
  const { page } = panel;
  const act = (title, item) =>
    choose(rowsOf(panel).filter({ hasText: title }).getByRole("button", { name: "Actions" }), item);
  await converse(panel, "apples");
  await page.keyboard.press("Control+o");
  await converse(panel, "pears");

  await page.keyboard.press("Control+k");
  await expect(rowsOf(panel)).toHaveText([/pears/, /apples/]);
  await expect(rowsOf(panel).last()).toBeVisible();
  await expectAccessible(page);
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await expect(panel.questions).toHaveText(["apples"]);
  await expect(panel.composer).toBeFocused();

  await choose(panel.button("More"), "Rename");
  await page.getByLabel("Title").fill("Orchard");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Orchard");

  await choose(panel.button("More"), "Archive");
  await choose(panel.button("More"), "Unarchive");

  await panel.button("Threads").click();
  await act("pears", "Archive");
  await expect(rowsOf(panel)).toHaveText([/Orchard/]);
  await panel.button("Archived").click();
  await expect(rowsOf(panel)).toHaveText([/pears/]);
  await act("pears", "Delete");
  await panel.button("Delete").click();
  await expect(page.getByText("No archived threads")).toBeVisible();
  await page.getByRole("searchbox").fill("pears");
  await expect(page.getByText("Nothing matches")).toBeVisible();
  await page.mouse.click(470, 400);
  await expect(page.getByRole("dialog")).toBeHidden();

  (await startReply(panel, model, "more"))
    .text("## Plums\n\nUse **ripe** `plums`, 2 ** 3 of [them](https://example.com).")
    .finish();
  await expect(panel.replies.last()).toContainText("of them");
  await expect(panel.status).toContainText("Ready");
  await panel.button("Threads").click();
  await page.getByRole("searchbox").fill("ripe");
  await expect(page.locator(".search-hit .hint")).toHaveText("Plums Use ripe plums, 2 ** 3 of them.");
});

test("an exported thread can be imported, and another file is refused", async ({ sidewire, model }) => {
  await sidewire.addModel(model);
  const panel = await sidewire.panelInTab();
  const { page } = panel;
  const exported = async (item) => {
    const saving = page.waitForEvent("download");
    await choose(panel.button("More"), item);
    return readFileSync(await (await saving).path());
  };
  const importFile = (buffer) =>
    page
      .getByRole("dialog")
      .locator("input[type=file]")
      .setInputFiles({ name: "t.json", mimeType: "application/json", buffer });
  await converse(panel, "keep this 🍐");
  expect(String(await exported("Export as Markdown"))).toContain("Reply to keep this 🍐");
  const json = await exported("Export as JSON");

  await panel.button("New thread").click();
  await panel.button("Threads").click();
  await importFile(Buffer.from("not an export"));
  await expect(page.getByRole("alert")).toBeVisible();
  await importFile(json);
  await expect(panel.replies).toHaveText(["Reply to keep this 🍐"]);
  await panel.button("Threads").click();
  await expect(rowsOf(panel)).toHaveCount(2);
});

test("offline, the status says so and a message waits in the outbox", async ({ sidewire, host }) => {
  await sidewire.addHost(host);
  const panel = await sidewire.panelInTab();
  await converse(panel, "online");
  await host.stop();
  await expect(panel.status).toContainText("Offline");
  await panel.send("offline");
  await expect(panel.outbox).toContainText(["offline"]);
  await expectAccessible(panel.page);
  // The names that others drive the panel by, as a loose search finds them.
  for (const name of ["Send", "New thread", "Hold", "Edit", "Remove"]) {
    await expect(panel.page.getByRole("button", { name })).toHaveCount(1);
  }
  await expect(panel.page.getByLabel("Message")).toHaveCount(1);

  await panel.button("Edit").click();
  await panel.page.getByLabel("New wording").fill("a careful rewrite");
  await host.start();
  await expect(panel.replies).toHaveText(["Reply to online", "Reply to offline"]);
  await expect(panel.outbox).toHaveCount(0);
  await expect(panel.page.getByLabel("New wording")).toHaveValue("a careful rewrite");
});
