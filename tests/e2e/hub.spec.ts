import { backpressure } from "../support/fake-hub/errors.ts";
import { expect, test } from "../support/hub-extension.ts";

/** Sends a message, and returns its turn for the test to play. */
async function begin(hub, panel, text = "first") {
  const turn = hub.next();
  await panel.send(text);
  await expect(panel.button("Stop")).toBeVisible();
  return turn;
}

test("a reply streams, and goes on through a cut, a resync and the worker's death", async ({
  sidewire,
  hub,
  panel,
}) => {
  const turn = await begin(hub, panel);
  const stream = turn.stream();
  let text = "";
  for (const fault of [() => {}, () => hub.dropAll(), () => turn.session.resync(), () => sidewire.killWorker()]) {
    await fault();
    stream.write("more ");
    text += "more ";
    await expect(panel.replies).toHaveText([text.trim()]);
  }
  stream.end();
  turn.finish();
  await expect(panel.status).toContainText("Ready");
  await expect(panel.replies).toHaveCount(1);
  expect(hub.peers.size).toBe(1);
});

for (const when of ["before", "during", "after"]) {
  test(`each mutation runs once when the socket is cut ${when} it`, async ({ hub, panel }) => {
    const applied = () => hub.state.applied.map(({ method }) => method.replace("turn/", ""));
    const methods = ["start", "queue", "steer", "cancelQueued", "promoteQueuedAsSteer", "interrupt"];
    for (const method of ["thread/start", ...methods.map((name) => `turn/${name}`)]) hub.cut(method, when);
    const upNext = panel.page.getByRole("list", { name: "Up next" }).getByRole("listitem");
    const choose = async (text, action) => {
      await upNext.filter({ hasText: text }).getByRole("button", { name: "Reorder or discard" }).click();
      await panel.page.getByRole("menuitem", { name: action }).click();
    };

    await begin(hub, panel);
    for (const text of ["cancelled", "promoted"]) await panel.send(text);
    await panel.composer.fill("steer");
    await panel.button("Steer").click();
    await expect(upNext).toHaveCount(3);
    await choose("cancelled", "Discard");
    await expect(upNext).toHaveCount(2);
    await choose("promoted", "Steer with this");
    await expect.poll(applied).toContain("promoteQueuedAsSteer");
    await panel.button("Stop").click();
    await expect(panel.status).toContainText("Stopped");
    await panel.send("last");

    await expect(panel.questions).toHaveText([/first/, /last/, /steer/, /promoted/]);
    await expect(panel.outbox).toHaveCount(0);
    expect(applied()).toEqual(["start", "queue", ...methods.slice(1), "start"]);
    expect(hub.sessions).toHaveLength(1);
  });
}

test("messages written offline go in order with every view closed, through backpressure", async ({
  sidewire,
  hub,
  panel,
}) => {
  hub.isDown = true;
  hub.dropAll();
  for (const text of ["one", "two", "three"]) await panel.send(text);
  await expect(panel.outbox).toHaveCount(3);
  await sidewire.closeViews();
  hub.refuse("turn/start", backpressure(), 2);
  hub.isDown = false;
  await expect.poll(() => hub.sessions.map(({ said }) => said), { timeout: 60_000 }).toEqual([["one", "two", "three"]]);
});

test("a message for a session that was cleared meanwhile is held until it is released", async ({ hub, panel }) => {
  await panel.send("first");
  await expect(panel.status).toContainText("Ready");
  await expect(panel.replies).toHaveCount(1);
  hub.isDown = true;
  hub.dropAll();
  await panel.send("second");
  hub.sessions[0].clear();
  hub.isDown = false;
  await expect(panel.outbox).toHaveAttribute("data-state", "held");
  await expect(panel.outbox).toContainText("cleared");
  await expect(panel.questions).toHaveCount(0);
  await panel.button("Release").click();
  await expect(panel.replies).toHaveText([/Reply to second/]);
});

test("a question is a form, and an approval outlasts a reload but not another's answer", async ({ hub, panel }) => {
  const options = ["Postgres", "SQLite"].map((label) => ({ label, detail: `Use ${label}` }));
  (await begin(hub, panel)).ask([{ header: "Database", question: "Which one?", options }]);
  const next = hub.next();
  await panel.page.getByRole("radio", { name: /^SQLite/ }).check();
  await panel.button("Answer").click();
  const turn = await next;
  expect(turn.prompt).toBe('[answers]\n1. [Database] → "SQLite"');
  await expect(panel.questions).toHaveText(["first", "Database: SQLite"]);

  turn.tool("write_file", { file_path: "/etc/hosts" }).escalate("/etc/hosts");
  await panel.page.reload();
  await expect(panel.button("Approve")).toBeVisible();
  turn.session.resolveEscalation([...turn.session.escalations.keys()][0], false);
  await expect(panel.button("Approve")).toBeHidden();
});

test("a turn is stopped while it waits for an approval", async ({ hub, panel }) => {
  const turn = await begin(hub, panel);
  turn.tool("write_file", { file_path: "/etc/hosts" }).escalate("/etc/hosts");
  await expect(panel.button("Approve")).toBeVisible();
  await panel.button("Stop").click();
  await expect(panel.status).toContainText("Ready");
  await expect(panel.button("Approve")).toBeHidden();
  expect(hub.state.applied.at(-1).method).toBe("turn/interrupt");
});
