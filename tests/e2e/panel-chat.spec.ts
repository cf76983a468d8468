import { expect, test } from "../support/extension.ts";
import { startNodeHost } from "../support/node-host.ts";
import { choose, converse, expectAccessible, logOf, queuedOf, startReply } from "../support/panel.ts";

test("a reply streams as Markdown, with its reasoning folded", async ({ sidewire, model }) => {
  await sidewire.addModel(model);
  const panel = await sidewire.panelInTab();
  await expectAccessible(panel.page);
  const turn = await startReply(panel, model, "hello");
  turn.reasoning("let me see").text("A **bold");
  await expect(panel.replies).toContainText("A bold");
  await expect(panel.status).toContainText("Running");
  turn.text("** start");
  await expect(panel.replies.locator("strong")).toHaveText("bold");
  turn.text(" and an end").finish();
  await expect(panel.status).toContainText("Ready");
  await expect(panel.replies).toContainText("A bold start and an end");
  await expect(panel.replies).not.toContainText("let me see");
  await panel.replies.getByText("Reasoning").click();
  await expect(panel.replies).toContainText("let me see");
  await expectAccessible(panel.page);
});

test("the names that scripts rely on each match one thing", async ({ sidewire, model }) => {
  await sidewire.addModel(model);
  const panel = await sidewire.panelInTab();
  const { page } = panel;
  await converse(panel, "Send, Stop, Continue");
  await startReply(panel, model, "second");
  await panel.send("queued");
  await expect(queuedOf(panel)).toHaveCount(1);
  await panel.composer.fill("typing");
  for (const name of ["Send", "Stop", "New thread"]) await expect(page.getByRole("button", { name })).toHaveCount(1);
  for (const name of ["Edit", "Remove", "Hold"]) await expect(page.getByRole("button", { name })).toHaveCount(0);
  for (const role of ["status", "log"]) await expect(page.getByRole(role)).toHaveCount(1);
  await expect(page.getByLabel("Message")).toHaveCount(1);
  await expectAccessible(page);
});

test("Stop keeps what came, and Continue goes on", async ({ sidewire, model }) => {
  await sidewire.addModel(model);
  const panel = await sidewire.panelInTab();
  const turn = await startReply(panel, model, "count");
  turn.text("one two");
  await expect(panel.replies).toHaveText("one two");
  await panel.button("Stop").click();
  await turn.closed;
  await expect(panel.status).toContainText("Stopped");
  await expect(panel.replies).toHaveText("one two");
  model.respond = (next) => next.text(" three").finish();
  await panel.button("Continue").click();
  await expect(panel.replies.last()).toContainText("three");
  await expect(panel.status).toContainText("Ready");
});

test("a failed run names its cause", async ({ sidewire, model }) => {
  await sidewire.addModel(model);
  const panel = await sidewire.panelInTab();
  (await startReply(panel, model, "hello")).fail(400, "the model is on holiday");
  await expect(panel.status).toContainText("the model is on holiday");
  await expectAccessible(panel.page);
  await panel.button("Continue").click();
  await expect(panel.replies.last()).toHaveText("Reply to hello");
});

test("queued messages can be reordered, taken back and discarded", async ({ sidewire, host, model }) => {
  await sidewire.addHost(host);
  const panel = await sidewire.panelInTab();
  const turn = await startReply(panel, model, "first");
  await panel.page.keyboard.type("a\nb\nc\nd\n");
  await expect(queuedOf(panel)).toHaveText([/^a/, /^b/, /^c/, /^d/]);
  await choose(queuedOf(panel).nth(2).getByRole("button", { name: "Reorder" }), "Move up");
  await expect(queuedOf(panel)).toHaveText([/^a/, /^c/, /^b/, /^d/]);
  await choose(queuedOf(panel).nth(3).getByRole("button", { name: "Reorder" }), "Discard");
  await queuedOf(panel).first().getByRole("button", { name: "Take back" }).click();
  await expect(panel.composer).toHaveValue("a");
  await expect(queuedOf(panel)).toHaveCount(2);
  turn.text("done").finish();
  await expect(panel.replies).toHaveText(["done", "Reply to c", "Reply to b"]);
});

test("a long queue leaves the reply in view", async ({ sidewire, model }) => {
  await sidewire.addModel(model);
  const panel = await sidewire.panelInTab({ width: 320, height: 500 });
  (await startReply(panel, model, "first")).text("the live reply");
  for (let count = 1; count <= 12; count++) await panel.send(`follow-up ${count}\n\nwith more lines`);
  await expect(queuedOf(panel)).toHaveCount(12);
  await expect(panel.replies).toBeInViewport({ ratio: 1 });
});

test("Interrupt ends the run and goes ahead of the queue", async ({ sidewire, model }) => {
  await sidewire.addModel(model);
  const panel = await sidewire.panelInTab();
  (await startReply(panel, model, "first")).text("partial");
  await expect(panel.replies).toHaveText("partial");
  await panel.send("later");
  await panel.composer.fill("now");
  await panel.button("Interrupt").click();
  await expect(panel.questions).toHaveText(["first", "now", "later"]);
});

test("revising and regenerating make branches, and a branch can be continued", async ({ sidewire, model }) => {
  await sidewire.addModel(model);
  const panel = await sidewire.panelInTab();
  await converse(panel, "tea");
  await panel.button("Revise").click();
  await panel.page.getByLabel("Revised text").fill("coffee");
  await panel.page.keyboard.press("Enter");
  await expect(panel.replies).toHaveText(["Reply to coffee"]);
  await expect(logOf(panel)).toContainText("2 / 2");
  await expect(panel.composer).toBeFocused();

  await panel.button("Previous version").click();
  await expect(panel.replies).toHaveText(["Reply to tea"]);
  await converse(panel, "milk");
  await expect(panel.questions).toHaveText(["tea", "milk"]);

  model.respond = (turn) => turn.text("Another try").finish();
  await panel.button("Regenerate").last().click();
  await expect(panel.replies).toHaveText(["Reply to tea", "Another try"]);
});

test("a tool is one row that opens, and an approval is answered in place", async ({ sidewire }) => {
  const demo = await startNodeHost();
  try {
    await sidewire.addHost(demo);
    const panel = await sidewire.panelInTab();
    await panel.send("show the tour");
    await expect(panel.status).toContainText("Waiting for you");
    await expect(panel.button("Needs you 1")).toBeVisible();
    await logOf(panel).locator("summary", { hasText: "count_words" }).click();
    await expect(logOf(panel)).toContainText('"words": 3');
    await expectAccessible(panel.page);
    await logOf(panel)
      .getByRole("button", { name: /^(Approve|Allow)/ })
      .click();
    await expect(logOf(panel)).toContainText("The die shows");
  } finally {
    await demo.dispose();
  }
});

test("wheeling up stops the follow, and nothing moves as the reply grows", async ({ sidewire, model }) => {
  await sidewire.addModel(model);
  const panel = await sidewire.panelInTab();
  const turn = await startReply(panel, model, "go");
  const write = async (from, to) => {
    for (let line = from; line <= to; line++) turn.text(`Line ${line}.\n\n`);
    await expect(panel.replies).toContainText(`Line ${to}.`);
  };
  const line = (number) => panel.replies.getByText(`Line ${number}.`);
  await write(1, 60);
  await expect(line(60)).toBeInViewport();

  await logOf(panel).hover();
  await panel.page.mouse.wheel(0, -100);
  await expect(line(60)).not.toBeInViewport();
  await expect
    .poll(() => logOf(panel).evaluate((log) => log.scrollHeight - log.clientHeight - log.scrollTop))
    .toBe(100);
  const before = await line(50).boundingBox();
  await write(61, 90);
  expect(await line(50).boundingBox()).toEqual(before);

  await panel.button("Jump to latest").click();
  await write(91, 120);
  await expect(line(120)).toBeInViewport();
});

test("a reply is followed as the window slides, and a reader who leaves it finds all in place", async ({
  sidewire,
  model,
}) => {
  await sidewire.addModel(model);
  const panel = await sidewire.panelInTab();
  // Each exchange that leaves the window is taller than the one that comes.
  for (let count = 12; count > 0; count--) await converse(panel, `note ${"words ".repeat(count * 100)}${count}`);
  const turn = await startReply(panel, model, "go");
  for (let part = 1; part <= 6; part++) {
    turn.text(`${"Some words to fill a line.\n\n".repeat(80)}Part ${part}.\n\n`);
    await expect(panel.replies.getByText(`Part ${part}.`)).toBeInViewport();
  }
  await expect(panel.button("Jump to latest")).toBeHidden();

  const last = panel.replies.getByText("Part 6.");
  const { y } = await last.boundingBox();
  await logOf(panel).hover();
  await panel.page.mouse.wheel(0, -100);
  await expect.poll(async () => (await last.boundingBox()).y).toBeCloseTo(y + 100, -0.5);
  turn.finish();
  await expect(panel.status).toContainText("Ready");
  expect((await last.boundingBox()).y).toBeCloseTo(y + 100, -0.5);
});

test("a scroll up that meets a token in the same frame stops the follow", async ({ sidewire, model }) => {
  await sidewire.addModel(model);
  const panel = await sidewire.panelInTab();
  // As a drag of the scrollbar does, this moves the log a frame before it says so.
  await panel.page.addInitScript(() => {
    const { connect } = chrome.runtime;
    chrome.runtime.connect = (...args) => {
      const port = connect(...args);
      port.onMessage.addListener((frame) => {
        if (JSON.stringify(frame).includes("Meanwhile")) document.querySelector("[role=log]").scrollTop -= 200;
      });
      return port;
    };
  });
  await panel.page.reload();
  const turn = await startReply(panel, model, "go");
  turn.text(`${"Some words to fill a line.\n\n".repeat(80)}So far.\n\n`);
  await expect(panel.replies.getByText("So far.")).toBeInViewport();
  turn.text("Meanwhile.\n\n");
  await expect(panel.replies).toContainText("Meanwhile.");
  await expect(panel.button("Jump to latest")).toBeVisible();
  await expect(panel.replies.getByText("So far.")).not.toBeInViewport();
});

test("what is selected in a list item stays selected as the item grows", async ({ sidewire, model }) => {
  await sidewire.addModel(model);
  const panel = await sidewire.panelInTab();
  const turn = await startReply(panel, model, "go");
  turn.text("1. Run `make all` first.\n");
  await expect(panel.replies).toContainText("first.");
  await panel.replies.locator("code").selectText();
  turn.text("   - Then wait.\n").finish();
  await expect(panel.replies).toContainText("Then wait.");
  expect(await panel.page.evaluate(() => String(getSelection()))).toBe("make all");
});

test("history loads on scroll without a jump, and search opens at its hit", async ({ sidewire, model }) => {
  await sidewire.addModel(model);
  const panel = await sidewire.panelInTab();
  for (let count = 1; count <= 50; count++) await converse(panel, `note n${count}x`);
  await panel.page.reload();
  await expect(panel.replies.last()).toBeInViewport();
  await expect(panel.questions).toHaveCount(10);

  const oldest = panel.questions.filter({ hasText: "n41x" });
  const top = await oldest.evaluate((message) => {
    message.closest("[role=log]").scrollTop = 20;
    return message.getBoundingClientRect().top;
  });
  await expect(panel.questions).toHaveCount(20);
  expect((await oldest.boundingBox()).y).toBeCloseTo(top, -0.5);

  await expect(async () => {
    await logOf(panel).evaluate((log) => log.scrollTo(0, 0));
    await expect(panel.questions.first()).toHaveText("note n1x", { timeout: 250 });
  }).toPass({ intervals: [0] });
  expect(await panel.questions.count()).toBeLessThan(50);

  await panel.button("New thread").click();
  await panel.page.keyboard.press("Control+k");
  await panel.page.getByRole("searchbox").fill("n7x");
  await panel.page.getByRole("list", { name: "Results" }).getByRole("button").first().click();
  await expect(panel.replies.filter({ hasText: "n7x" })).toBeInViewport();
  await panel.button("Jump to latest").click();
  await expect(panel.replies.filter({ hasText: "n50x" })).toBeInViewport();
});
