import { expect, test } from "vitest";
import { BACKGROUND_LINKS } from "../../../lib/worker/scheduler.ts";
import { browser, HOST, MODEL } from "../../support/worker.ts";

const asleep = (rig) => rig.eventually(() => !rig.platform.awake, 500);

test.each([HOST, MODEL])("a run on $name keeps the worker awake with no view, and then it sleeps", async (input) => {
  const rig = await browser();
  const { panel } = await rig.connected(input);
  await panel.send("one");
  await panel.send("two", { behavior: "queue" });
  rig.closeViews();
  await rig.eventually(() => rig.agent.turn && rig.platform.badge.count === 0);
  await rig.runtime.advance(120_000);
  expect(rig.platform).toMatchObject({ awake: true, alarmMs: 30_000 });
  await rig.reply(1, "a");
  await rig.reply(2, "b");
  await asleep(rig);
  expect(rig.server.sockets.size).toBe(0);
  expect(rig.platform.alarmMs).toBeUndefined();
});

test("an unreachable server is left to an alarm that slows down, and a new worker delivers", async () => {
  const rig = await browser();
  const { panel } = await rig.connected();
  rig.server.stop();
  await panel.send("one");
  rig.closeViews();
  await asleep(rig);
  expect(rig.platform).toMatchObject({ alarmMs: 30_000, badge: { count: 1, urgent: false } });

  rig.runtime.jump(2 * 60 * 60_000);
  rig.worker.wake();
  await rig.eventually(() => rig.platform.awake);
  await asleep(rig);
  expect(rig.platform.alarmMs).toBe(120_000);

  rig.server.up = true;
  await rig.boot();
  await rig.reply(1, "answer");
  await asleep(rig);
  expect(rig.platform).toMatchObject({ alarmMs: undefined, badge: { count: 0 } });
});

test("a held message keeps nothing awake", async () => {
  const rig = await browser();
  const { app, key: thread, panel } = await rig.connected();
  rig.server.stop();
  await panel.send("one");
  await app.call("outbox/hold", { thread, id: "one" });
  rig.closeViews();
  await asleep(rig);
  await rig.boot();
  expect(rig.platform).toMatchObject({ awake: false, alarmMs: undefined, badge: { count: 1, urgent: true } });
  expect(rig.platform.notified).toEqual([]);
});

test("a watched connection keeps its list open with no view", async () => {
  const rig = await browser();
  await rig.connected({ ...HOST, watch: true });
  await rig.boot();
  await rig.runtime.advance(120_000);
  expect(rig.platform.awake).toBe(true);
  expect(rig.server.sockets.size).toBe(1);
  rig.server.stop();
  await asleep(rig);
  expect(rig.platform.alarmMs).toBe(120_000);
});

test("background links are capped, and take turns so that long runs keep no message waiting", async () => {
  const rig = await browser();
  const { id } = await rig.connected();
  rig.server.stop();
  const count = 2 * BACKGROUND_LINKS + 1;
  for (let i = 0; i < count; i++) await (await rig.thread(`${id}/t${i}`)).send(`m${i}`);
  await rig.boot();
  rig.server.up = true;
  let most = 0;
  await rig.eventually(() => {
    most = Math.max(most, rig.server.sockets.size);
    return rig.agent.turns.length === count;
  }, 250);
  expect(most).toBe(BACKGROUND_LINKS);
});
