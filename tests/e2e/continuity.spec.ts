import { setTimeout as delay } from "node:timers/promises";
import { ORIGIN } from "../support/chromium.ts";
import { expect, test } from "../support/extension.ts";

test("a reply streams, and is there after a restart with the host gone", async ({ sidewire, host, model }) => {
  await sidewire.addHost(host);
  const panel = await sidewire.openPanel();
  const next = model.next();
  await panel.send("Hello");
  const turn = (await next).text("First half");
  await expect(panel.replies).toContainText(["First half"]);
  turn.text(", second half").finish();
  await expect(panel.replies).toContainText(["First half, second half"]);
  await expect(panel.button("Stop")).toBeHidden();

  await host.stop();
  await sidewire.restart();
  const reopened = await sidewire.openPanel();
  await expect(reopened.questions).toContainText(["Hello"]);
  await expect(reopened.replies).toContainText(["First half, second half"]);
});

test("a stopped worker starts with the navigation to a page, before any of its script", async ({ sidewire, model }) => {
  await sidewire.addModel(model);
  await sidewire.closeViews();
  const session = await sidewire.context.newCDPSession(await sidewire.context.newPage());
  let status;
  session.on("ServiceWorker.workerVersionUpdated", ({ versions }) => {
    status = versions.find(({ scriptURL }) => scriptURL.startsWith(ORIGIN))?.runningStatus ?? status;
  });
  await session.send("ServiceWorker.enable");
  await session.send("Emulation.setScriptExecutionDisabled", { value: true });
  await session.send("ServiceWorker.stopAllWorkers");
  await expect.poll(() => status).toBe("stopped");
  await session.send("Page.navigate", { url: `${ORIGIN}/sidepanel.html` });
  await expect.poll(() => status).toBe("running");
});

for (const kind of ["host", "model"]) {
  test(`on a ${kind}, a run and its queue go on with the panel closed`, async ({ sidewire, host, model }) => {
    await (kind === "host" ? sidewire.addHost(host) : sidewire.addModel(model));
    const panel = await sidewire.openPanel();
    const next = model.next();
    await panel.send("one");
    const turn = (await next).text("Reply");
    await expect(panel.replies).toContainText(["Reply"]);
    await panel.send("two");
    await panel.send("three");
    await sidewire.closeViews();
    turn.text(" to one").finish();
    await expect.poll(model.prompts).toEqual(["one", "two", "three"]);

    const reopened = await sidewire.openPanel();
    await expect(reopened.replies).toContainText(["Reply to one", "Reply to two", "Reply to three"]);
    await expect(reopened.questions).toHaveCount(3);
    expect(model.turns).toHaveLength(3);
  });
}

test("a model that is silent for 45 s still answers, and then the worker sleeps", async ({ sidewire, model }) => {
  test.slow();
  await sidewire.addModel(model);
  const next = model.next();
  await (await sidewire.openPanel()).send("Think hard");
  const turn = await next;
  await sidewire.closeViews();
  // The alarm would wake the worker too, and hide a missing heartbeat.
  await sidewire.evaluate(() => chrome.alarms.clearAll());
  await sidewire.detach();

  await delay(45_000);
  turn.text("Worth the wait").finish();
  await expect.poll(() => sidewire.workerRuns(), { timeout: 90_000, intervals: [1000] }).toBe(false);

  await sidewire.attach();
  await expect((await sidewire.openPanel()).replies).toContainText(["Worth the wait"]);
  expect(model.turns).toHaveLength(1);
});

test("two windows show one thread, status and draft", async ({ sidewire, host, model }) => {
  await sidewire.addHost(host);
  const panels = [await sidewire.openPanel(), await sidewire.openPanel({ newWindow: true })];
  const next = model.next();
  await panels[0].send("Hello");
  const turn = (await next).text("Working");
  for (const panel of panels) {
    await expect(panel.replies).toContainText(["Working"]);
    await expect(panel.button("Stop")).toBeVisible();
  }
  await expect(panels[1].status).toHaveText(await panels[0].status.allTextContents());

  await panels[1].button("Stop").click();
  await turn.closed;
  for (const panel of panels) await expect(panel.button("Continue")).toBeVisible();
  await expect(panels[0].status).toHaveText(await panels[1].status.allTextContents());
  await panels[1].composer.fill("Half a thought");
  await expect(panels[0].composer).toHaveValue("Half a thought");
});

test("an open panel outlives the worker, mid-reply", async ({ sidewire, host, model }) => {
  await sidewire.addHost(host);
  const panel = await sidewire.openPanel();
  const next = model.next();
  await panel.send("one");
  const turn = (await next).text("Before");
  await expect(panel.replies).toContainText(["Before"]);
  await sidewire.killWorker();
  await panel.send("two");
  turn.text(" and after").finish();
  await expect(panel.replies).toContainText(["Before and after", "Reply to two"]);
  expect(model.prompts()).toEqual(["one", "two"]);
});
