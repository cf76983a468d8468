import { expect, test } from "vitest";
import { ProblemError } from "../../../lib/model/problem.ts";
import { browser, HOST, MODEL, until } from "../../support/worker.ts";

const APPROVAL = { id: "ask", type: "tool-approval", toolCallId: "call", toolName: "deploy" };

async function running(input) {
  const rig = await browser();
  const opened = await rig.connected(input);
  await opened.panel.send("one");
  await rig.eventually(() => opened.app.state.running.length === 1 && opened.app.state.outbox.length === 0);
  await until(() => rig.agent.turn);
  return { rig, ...opened };
}

test.each([HOST, MODEL])(
  "an approval on $name is announced once, across workers, and answered in place",
  async (input) => {
    const { rig, app: first, id, key } = await running(input);
    await first.call("thread/new", { key: `${id}/other` });
    rig.closeViews();
    rig.agent.turn.end([APPROVAL]);
    await rig.eventually(() => !rig.platform.awake, 500);
    expect(rig.platform).toMatchObject({ badge: { count: 1, urgent: true }, alarmMs: undefined });

    await rig.boot();
    const app = await rig.app();
    const [need] = app.state.needs;
    expect(need).toMatchObject({ kind: "request", thread: key, threadTitle: "one", request: APPROVAL });
    await rig.worker.openNeed(need.id);
    await rig.eventually(() => app.state.current === key);

    await app.call("need/answer", { id: need.id, response: { decision: "approve" } });
    expect(app.state.needs).toEqual([]);
    await rig.reply(2, "done");
    expect(rig.agent.turn.answers).toMatchObject([{ response: { decision: "approve" } }]);
    await rig.eventually(() => rig.platform.notifications.size === 0);
    expect(rig.platform.notified).toMatchObject([{ id: need.id }]);
  },
);

test.each([
  ["its thread", ({ panel }) => panel.setContext({ visible: true })],
  ["the popup", ({ app }) => app.setContext({ showsNeeds: true })],
])("nothing is announced while %s is on screen, nor afterwards", async (_, show) => {
  const { rig, ...views } = await running();
  show(views);
  await rig.runtime.advance();
  rig.agent.turn.end([APPROVAL]);
  await rig.eventually(() => views.app.state.needs.length === 1);
  rig.closeViews();
  await rig.eventually(() => !rig.platform.awake, 500);
  await rig.boot();
  await rig.app();
  expect(rig.platform.notified).toEqual([]);
});

test("a failed run can be continued, and a second failure is a new event that can be dismissed", async () => {
  const { rig, app } = await running();
  rig.agent.turn.fail(new ProblemError("model-error", "overloaded"));
  await rig.eventually(() => app.state.needs.length === 1);
  expect(app.state.needs).toMatchObject([
    { problem: { code: "model-error", detail: "overloaded" }, canContinue: true },
  ]);
  await app.call("need/continue", { id: app.state.needs[0].id });
  await rig.eventually(() => rig.agent.turns.length === 2 && app.state.running.length === 1);
  rig.agent.turn.fail(new ProblemError("model-error"));
  await rig.eventually(() => rig.platform.notified.length === 2 && app.state.needs.length === 1);
  await app.call("need/dismiss", { id: app.state.needs[0].id });
  await rig.boot();
  expect((await rig.app()).state.needs).toEqual([]);
});

test("a local run that died with the worker is announced by the next, and not run again", async () => {
  const { rig } = await running(MODEL);
  await rig.boot();
  await rig.eventually(() => rig.platform.notified.length === 1);
  expect(rig.platform.notified).toMatchObject([{ kind: "failure", problem: { code: "interrupted" } }]);
  expect(rig.agent.turns).toHaveLength(1);
});
