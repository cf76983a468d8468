import { expect, test } from "../support/extension.ts";
import { FOLDER } from "../support/fake-hub/hub.ts";
import { startFakeHub } from "../support/fake-hub/server.ts";
import { startNodeHost } from "../support/node-host.ts";
import { expectAccessible } from "../support/panel.ts";
import { panelOf } from "../support/sidewire.ts";

async function popupInTab(sidewire) {
  const page = await sidewire.tab("popup.html");
  await page.setViewportSize({ width: 320, height: 600 });
  return panelOf(page);
}

/** Leaves `texts` in the outbox of a host that is down, and no view open. */
async function sendOffline(sidewire, host, texts) {
  await sidewire.addHost(host);
  const panel = await sidewire.panelInTab();
  await host.stop();
  for (const text of texts) await panel.send(text);
  await expect(panel.outbox).toHaveCount(texts.length);
  await sidewire.closeViews();
}

test("messages are held, edited, removed and released", async ({ sidewire, host, model }) => {
  await sendOffline(sidewire, host, ["first", "second", "third"]);
  const { page, outbox } = await popupInTab(sidewire);
  const item = (text) => outbox.filter({ hasText: text });
  const press = (text, name) => item(text).getByRole("button", { name }).press("Enter");
  await expect(item("third")).toContainText("Waiting for");

  await press("first", "Hold");
  await expect(item("first")).toHaveAttribute("data-state", "held");
  await expect(item("first").getByRole("button", { name: "Release" })).toBeFocused();

  await press("second", "Edit");
  await expect(page.getByRole("textbox")).toBeFocused();
  await page.keyboard.type(", edited");
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(item("second, edited").getByRole("button", { name: "Edit" })).toBeFocused();

  await press("third", "Remove");
  await expect(outbox).toHaveCount(2);
  await host.start();
  await expect.poll(model.prompts).toEqual(["second, edited"]);
  await press("first", "Release");
  await expect.poll(model.prompts).toEqual(["second, edited", "first"]);
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
  await expectAccessible(page);
});

test("a double click acts once, and an edit is kept if its message leaves first", async ({ sidewire, host }) => {
  await sendOffline(sidewire, host, ["unwanted", "early"]);
  const { page, outbox, button } = await popupInTab(sidewire);
  const slowDoubleClick = async (target, effect) => {
    await target.click();
    await effect();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  };
  await slowDoubleClick(button("Remove").first(), () => expect(outbox).toHaveCount(1));
  await button("Edit").click();
  await page.getByRole("textbox").fill("a careful rewrite");
  await host.start();
  await expect(outbox).toHaveCount(0);
  await expect(page.getByRole("alert")).toContainText("left the outbox");
  await expect(page.getByRole("textbox")).toHaveValue("a careful rewrite");
});

test("an approval is answered in place", async ({ sidewire }) => {
  const demo = await startNodeHost();
  await sidewire.addHost(demo);
  await (await sidewire.panelInTab()).send("tour");
  await sidewire.closeViews();

  const { page, button } = await popupInTab(sidewire);
  const needs = page.getByRole("list", { name: "Needs you" });
  await expect(needs).toContainText("Roll a 6-sided die");
  await expectAccessible(page);
  await button("Approve").click();
  await expect(needs).toBeHidden();
  await expect((await sidewire.panelInTab()).replies.last()).toContainText("The die shows");
  await demo.dispose();
});

test("a hub's questions are answered in place", async ({ sidewire }) => {
  const hub = await startFakeHub();
  await sidewire.addConnection({ kind: "Evener hub", address: hub.authUrl });
  const panel = await sidewire.panelInTab();
  await panel.page.getByLabel("Folder").fill(FOLDER);
  const asking = hub.next();
  await panel.send("plan it");
  await sidewire.closeViews();
  const options = (...labels) => labels.map((label) => ({ label, detail: `About ${label}` }));
  (await asking).ask([
    { header: "Store", question: "Which database?", options: options("SQLite", "Postgres") },
    { header: "Targets", question: "Which systems?", multi_select: true, options: options("Linux", "BSD", "macOS") },
    { header: "Title", question: "What is it called?", options: options("Alpha", "Beta") },
  ]);

  const { page, button } = await popupInTab(sidewire);
  await page.getByRole("radio", { name: "Postgres" }).check();
  await page.getByRole("checkbox", { name: "macOS" }).check();
  await page.getByRole("checkbox", { name: "Linux" }).check();
  await expect(button("Answer")).toBeDisabled();
  await page.getByRole("group", { name: "What is it called?" }).getByRole("textbox").fill("Gamma");
  await expectAccessible(page);
  const answered = hub.next();
  await page.keyboard.press("Enter");
  const { prompt } = await answered;
  expect(prompt).toMatch(/Postgres.*Linux.*macOS.*Gamma/s);
  expect(prompt).not.toMatch(/SQLite|BSD/);
  await hub.stop();
});

test("a failed run is continued in place", async ({ sidewire, host, model }) => {
  await sidewire.addHost(host);
  const failing = model.next();
  await (await sidewire.panelInTab()).send("hello");
  await sidewire.closeViews();
  (await failing).fail(400, "No such luck");

  const { page, button } = await popupInTab(sidewire);
  await expect(page.getByRole("list", { name: "Needs you" })).toContainText("No such luck");
  await expectAccessible(page);
  await button("Continue").click();
  await expect.poll(model.prompts).toEqual(["hello", "hello"]);
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
});

test("the real popup opens the side panel at a running thread", async ({ sidewire, host, model }) => {
  await sidewire.addHost(host);
  const panel = await sidewire.panelInTab();
  const turn = model.next();
  await panel.send("a long job");
  (await turn).text("Working");
  await expect(panel.replies).toContainText(["Working"]);
  await panel.button("New thread").click();
  await expect(panel.replies).toHaveCount(0);
  await sidewire.closeViews();

  const popup = await sidewire.openPopup();
  await popup.getByRole("list", { name: "Running" }).getByRole("button").click();
  const opened = () => sidewire.context.pages().find((page) => page.url().endsWith("sidepanel.html"));
  await expect.poll(opened).toBeDefined();
  await expect(panelOf(opened()).replies).toContainText(["Working"]);
});
