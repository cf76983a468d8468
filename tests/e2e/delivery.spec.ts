import { expect, test } from "../support/extension.ts";
import { startProxy } from "../support/proxy.ts";
import { panelOf } from "../support/sidewire.ts";

const states = (items) => items.evaluateAll((rows) => rows.map((row) => row.dataset.state));

test("messages written offline arrive with no view and a dead worker, but for the held one", async ({
  sidewire,
  host,
  model,
}) => {
  test.slow();
  await sidewire.addHost(host);
  await host.stop();
  const panel = await sidewire.openPanel();
  for (const text of ["one", "two", "three"]) await panel.send(text);
  await panel.outbox.first().getByRole("button", { name: "Hold" }).click();

  const popup = panelOf(await sidewire.openPopup());
  await popup.outbox.nth(1).getByRole("button", { name: "Edit" }).click();
  await popup.outbox.getByRole("textbox").fill("two, edited");
  await popup.button("Save").click();
  await expect(panel.outbox).toContainText(["one", "two, edited", "three"]);
  expect(await states(popup.outbox)).toEqual(["held", "queued", "queued"]);
  await expect.poll(() => sidewire.badge()).toBe("3");

  await sidewire.closeViews();
  await sidewire.killWorker();
  await host.start();
  await expect.poll(model.prompts, { timeout: 90_000 }).toEqual(["two, edited", "three"]);
  await expect.poll(() => sidewire.badge()).toBe("1");

  const reopened = await sidewire.openPanel();
  await expect(reopened.replies).toContainText(["Reply to two, edited", "Reply to three"]);
  expect(await states(reopened.outbox)).toEqual(["held"]);
  await reopened.button("Release").click();
  await expect.poll(model.prompts).toEqual(["two, edited", "three", "one"]);
});

test("a message whose answer is lost runs once, and the same words twice are two", async ({
  sidewire,
  host,
  model,
}) => {
  const proxy = await startProxy(host.port);
  await sidewire.addHost({ ...host, url: `http://127.0.0.1:${proxy.port}/threads` });
  const panel = await sidewire.openPanel();
  await panel.send("first");
  await expect(panel.replies).toContainText(["Reply to first"]);

  proxy.mute = true;
  await panel.send("again");
  await expect.poll(model.prompts).toEqual(["first", "again"]);
  await expect(panel.outbox).toHaveAttribute("data-state", "sending");
  proxy.cut();
  proxy.mute = false;
  await expect(panel.outbox).toHaveCount(0);

  await panel.send("again");
  await expect(panel.replies).toContainText(["Reply to first", "Reply to again", "Reply to again"]);
  await expect(panel.questions).toHaveCount(3);
  expect(model.prompts()).toEqual(["first", "again", "again"]);
  await proxy.stop();
});

test("a draft survives typing and closing at once", async ({ sidewire, model }) => {
  await sidewire.addModel(model);
  const panel = await sidewire.openPanel();
  await panel.composer.pressSequentially("Not finished");
  await panel.page.close();
  await expect((await sidewire.openPanel()).composer).toHaveValue("Not finished");
});

test("a failure with the panel closed is one notification, across workers, that opens its thread", async ({
  sidewire,
  host,
  model,
}) => {
  const notifications = () => sidewire.evaluate(async () => Object.keys(await chrome.notifications.getAll()));
  await sidewire.addHost(host);
  const panel = await sidewire.openPanel();
  const next = model.next();
  await panel.send("Doomed");
  const turn = await next;
  await panel.button("New thread").click();
  await expect(panel.questions).toHaveCount(0);
  await sidewire.closeViews();
  turn.fail(400, "No luck");
  await expect.poll(notifications).toHaveLength(1);
  await expect.poll(() => sidewire.badge()).toBe("1");

  const [id] = await notifications();
  await sidewire.evaluate((id) => chrome.notifications.clear(id), id);
  await sidewire.killWorker();
  const reopened = await sidewire.openPanel();
  await expect(reopened.composer).toBeVisible();
  expect(await notifications()).toEqual([]);

  await sidewire.context.serviceWorkers()[0].evaluate((id) => chrome.notifications.onClicked.dispatch(id), id);
  await expect(reopened.questions).toContainText(["Doomed"]);
  await reopened.button("Continue").click();
  await expect.poll(() => sidewire.badge()).toBe("");
});
