import { invalid } from "../support/fake-hub/errors.ts";
import { expect, openHubPanel, test } from "../support/hub-extension.ts";
import { choose, converse, expectAccessible, logOf, startReply } from "../support/panel.ts";

test("a folder is completed, and a thread cannot start without one", async ({ hub, panel }) => {
  const folder = panel.page.getByLabel("Folder");
  await folder.fill("");
  await panel.composer.fill("hello");
  await panel.composer.press("Enter");
  await expect(folder).toBeFocused();
  await folder.fill("/home/user/typo");
  await expect(folder).toHaveAccessibleDescription(/no folder by this name/);
  await folder.fill("/home/user/o");
  await expectAccessible(panel.page);
  await panel.button("/home/user/other").click();
  await converse(panel, "hello");
  expect(hub.sessions.map(({ data }) => data.cwd)).toEqual(["/home/user/other"]);
});

test("a folder that the hub refuses is corrected, and its message released", async ({ hub, panel }) => {
  const folder = panel.page.getByLabel("Folder");
  hub.refuse("thread/start", invalid("no such directory"));
  await folder.fill("/home/user/typo");
  await panel.send("hello");
  await expect(panel.outbox).toContainText("no such directory");
  await panel.page.reload();
  await expect(folder).toHaveValue("/home/user/typo");
  await expectAccessible(panel.page);
  await folder.fill("/home/user/other");
  await panel.button("Release").click();
  await expect(panel.replies).toHaveText([/Reply to hello/]);
  await expect(folder).toBeHidden();
  expect(hub.sessions.map(({ data }) => data.cwd)).toEqual(["/home/user/other"]);
});

test("tools are named by purpose and open to colours or a diff; a failed one opens itself", async ({ hub, panel }) => {
  const next = hub.next();
  await panel.send("fix it");
  const turn = await next;
  turn.tool("shell", { command: "npm test" }, "Run the tests").end({ output: "10%\r\x1b[32m3 passed\x1b[0m <b>" });
  const edit = { file_path: "a.ts", old_string: "let a\n", new_string: "const a\n" };
  turn.tool("edit_file", edit, "Make it constant").end({ output: "edited" });
  turn.tool("shell", { command: "make" }, "Build").end({ error: "no makefile" });
  turn.finish();

  const log = logOf(panel);
  await expect(log).toContainText("no makefile");
  await expect(log).not.toContainText("3 passed");
  await log.getByText("Run the tests").click();
  await expect(log.locator("pre", { hasText: "passed" })).toHaveText("3 passed <b>");
  await expect(log.locator(".ansi-green")).toHaveText("3 passed");
  // All of it still fits, so there is nowhere to jump to.
  await expect(panel.button("Jump to latest")).toBeHidden();
  await log.getByText("Make it constant").click();
  await expect(log.locator(".diff-added")).toHaveText("+const a");
  await expect(log.locator("figcaption", { hasText: "a.ts" })).toBeVisible();
  await expectAccessible(panel.page);
});

test("tasks, job output and a delegate's transcript are one click away", async ({ hub, panel }) => {
  const { page } = panel;
  await converse(panel, "work");
  const [session] = hub.sessions;
  const child = hub.addSession().seed(2, (index) => ["Find the callers", "There are three"][index]);
  Object.assign(session.data, {
    tasks: ["done", "in_progress", "open"].map((status, id) => ({ id, description: `Step ${id + 1}`, status })),
    jobs: [
      { jobId: "j", command: "npm run dev", status: "running", output: `early\n${"line\n".repeat(4000)}listening` },
    ],
    delegates: [{ delegateId: "d", description: "Survey the code", status: "running", childRef: child.ref }],
  });
  session.notify("evener/task/updated");
  session.notify("evener/job/started");
  await expect(page.getByText("Step 2")).toBeVisible();
  await panel.button("Agent's work").click();

  const dialog = page.getByRole("dialog");
  await dialog.getByText("npm run dev").click();
  await expect(dialog.locator("pre")).toContainText("listening");
  await expect(dialog.locator("pre")).not.toContainText("early");
  await panel.button("Show earlier").click();
  await expect(dialog.locator("pre")).toContainText("early");
  await dialog.getByText("Survey the code").click();
  await expect(dialog).toContainText("There are three");
  await expectAccessible(page);
  await panel.button("Stop delegate").click();
  await expect(dialog.locator("summary", { hasText: "Survey the code" })).toContainText("Stopped");
});

test("a slash completes the agent's commands", async ({ hub, panel }) => {
  await converse(panel, "first");
  const [session] = hub.sessions;
  const commands = ["review", "preview", "deploy"].map((name) => ({ name, description: `About ${name}` }));
  session.data.fields.diagnostics = { commands };
  session.resync();
  await panel.composer.fill("/rev");
  await expect(panel.page.getByRole("option")).toHaveText([/^\/review/, /^\/preview/]);
  await expectAccessible(panel.page);
  await panel.composer.press("ArrowDown");
  await panel.composer.press("Enter");
  await expect(panel.composer).toHaveValue("/preview ");
});

test("a session is given a goal, compacted, forked, shut down and cleared", async ({ hub, panel }) => {
  const { page } = panel;
  const confirm = async (action) => {
    await choose(panel.button("More"), action);
    await panel.button(action).click();
    await expect(page.getByRole("dialog")).toBeHidden();
  };
  await converse(panel, "first");
  await converse(panel, "second");
  const [{ data }] = hub.sessions;

  await panel.button("Agent's work").click();
  await page.getByLabel("Goal").fill(" Ship it ");
  await page.keyboard.press("Enter");
  await expect.poll(() => data.fields.goal?.objective).toBe("Ship it");
  await page.keyboard.press("Escape");
  await confirm("Compact");
  await expect(logOf(panel)).toContainText("Context summary");
  await confirm("Shut down");
  expect(data.live).toBe(false);
  await expect(panel.status).toContainText("Asleep");

  await panel.button("Fork from here").last().dblclick();
  await expect(panel.composer).toHaveValue("second");
  await expect(panel.questions).toHaveText(["first"]);
  await converse(panel, "another way");
  expect(hub.sessions).toHaveLength(2);

  await choose(panel.button("More"), "Clear");
  await panel.button("Cancel").click();
  await expect(panel.replies).toHaveCount(2);
  await confirm("Clear");
  await expect(panel.replies).toHaveCount(0);
});

test("rename and delete reach the hub", async ({ hub, panel }) => {
  const sent = (method) => hub.requests.findLast((request) => request.method === method)?.params;
  await converse(panel, "first");
  const [{ ref }] = hub.sessions;
  await choose(panel.button("More"), "Rename");
  await panel.page.getByLabel("Title").fill("Mine");
  await panel.page.keyboard.press("Enter");
  await expect.poll(() => sent("evener/thread/name/set")).toEqual({ ref, name: "Mine" });
  await choose(panel.button("More"), "Delete");
  await panel.button("Delete").click();
  await expect.poll(() => sent("evener/session/delete")).toEqual({ ref });
  await expect(panel.replies).toHaveCount(0);
});

test("a dead agent and a rotated token are each named once, and mended in the panel", async ({ hub, panel }) => {
  const { page } = panel;
  const causes = panel.status.locator(".status-problem");
  const { session } = await startReply(panel, hub, "first");
  session.turn.tool("shell", { command: "make" }, "Build");
  const call = logOf(panel).locator("summary", { hasText: "Build" });
  await expect(call).toContainText("Running");
  session.kill();
  await expect(causes).toHaveText([/no longer running/]);
  await expect(call).toContainText("Not finished");
  await expect(panel.button("Continue")).toBeHidden();

  hub.rotate("cm90YXRlZA");
  await expect(causes).toHaveText([/refused the token/]);
  await panel.button("Enter token").click();
  await expect(page.getByLabel("Token")).toBeFocused();
  await expectAccessible(page);
  await page.keyboard.type(hub.token);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toBeHidden();

  await panel.button("Resume").click();
  await expect(page.getByRole("dialog")).toContainText("may run a second time");
  expect(session.data.live).toBe(false);
  await page.getByRole("dialog").getByRole("button", { name: "Resume" }).click();
  await expect.poll(() => session.data.live).toBe(true);
  await expect(panel.status).not.toContainText("no longer running");
});

test("the list groups sessions by project and draws only those in view; search asks the hub", async ({
  sidewire,
  hub,
}) => {
  hub.addSession({ name: "Buried" }).seed(2, () => "a needle in here");
  for (let count = 1; count <= 5000; count++) hub.addSession({ name: `Session ${count}`, cwd: hub.folders[count % 2] });
  const panel = await openHubPanel(sidewire, hub.authUrl);
  const { page } = panel;
  await panel.button("Threads").click();
  await expect(page.getByRole("heading", { level: 3 })).toHaveText([/^(project|other)$/, /^(project|other)$/]);
  await expectAccessible(page);
  await panel.button("Show 2492 more").click();
  await expect(panel.button("Show 2492 more")).toBeHidden();
  expect(await page.locator(".thread-row").count()).toBeLessThan(50);
  await page.getByRole("searchbox").fill("needle");
  await page.getByRole("button", { name: /Buried/ }).click();
  await expect(panel.replies).toHaveText("a needle in here");
});
