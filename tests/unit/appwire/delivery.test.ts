import { describe, expect, test } from "vitest";
import { waitingMessages } from "../../../lib/model/run.ts";
import { backpressure, conflict, invalid, outcomeUnknown } from "../../support/fake-hub/errors.ts";
import { FOLDER } from "../../support/fake-hub/hub.ts";
import { openThread, QUESTIONS, world } from "./harness.ts";

const queueOne = async ({ begin, thread, settle }) => {
  const turn = await begin();
  const id = await thread.send("queued");
  await settle();
  return { turn, id };
};

/** For each kind of mutation: bring the thread to where it applies, and return what sets it off. */
const MUTATIONS = {
  "turn/start":
    async ({ thread }) =>
    () =>
      thread.send("hello"),
  "turn/queue": async ({ begin, thread }) => (await begin()) && (() => thread.send("hello")),
  "turn/steer": async ({ begin, thread }) => (await begin()) && (() => thread.send("hello", { behavior: "steer" })),
  "turn/interrupt": async ({ begin, thread }) => (await begin()) && (() => thread.stop()),
  async "turn/cancelQueued"(context) {
    const { id } = await queueOne(context);
    return () => context.thread.ask("run/dequeue", { messageId: id });
  },
  async "turn/promoteQueuedAsSteer"(context) {
    const { id } = await queueOne(context);
    return () => context.thread.ask("run/send", { messageId: id, behavior: "steer" });
  },
  async "turn/drainAsSteer"(context) {
    await queueOne(context);
    await context.done(context.thread.stop());
    return () => context.thread.ask("run/continue", {});
  },
  async "evener/sandbox/escalation/resolve"({ begin, thread, settle }) {
    (await begin()).tool("write_file", {}).escalate("/etc/hosts");
    await settle();
    return () => thread.answer({ decision: "approve" });
  },
};

const MOMENTS = ["before", "during", "after"];

describe.each(MOMENTS)("a socket cut %s", (when) => {
  test.each(
    Object.keys(MUTATIONS).flatMap((method) => [
      [method, false],
      [method, true],
    ]),
  )("%s runs it once (worker restarts: %s)", async (method, restarts) => {
    const context = await openThread();
    const { hub, thread, settle, applied, sent } = context;
    const act = await MUTATIONS[method](context);
    const before = applied().length;
    hub.cut(method, when);
    await act();
    await settle(1);
    if (restarts) await thread.restart();
    await settle();

    expect(applied().slice(before)).toEqual([method]);
    expect(new Set(sent(method).map((params) => JSON.stringify(params))).size).toBe(1);
    expect(thread.entries).toEqual([]);
    expect(thread.state.notice).toBeUndefined();
  });

  test("an answer reaches the agent once", async () => {
    const { hub, thread, session, settle, begin } = await openThread();
    (await begin()).ask(QUESTIONS);
    await settle();
    hub.cut("turn/start", when);
    await thread.answer({ answers: [{ kind: "options", labels: ["SQLite"] }] });
    await settle();
    expect(session.said).toEqual(["first", '[answers]\n1. [Database] → "SQLite"']);
    expect(thread.texts[1]).toBe("Database: SQLite");
    expect(thread.state.status).toBe("ready");
  });

  test.each([false, true])("thread/start makes one session (worker restarts: %s)", async (restarts) => {
    const { hub, open, settle } = world();
    hub.addSession();
    hub.isDown = true;
    const thread = await open({ setup: { folder: ' "~/project" ', model: "fake/large" } });
    await thread.send("hello");
    hub.cut("thread/start", when);
    hub.isDown = false;
    thread.link.reconnect();
    await settle(20);
    if (restarts) await thread.restart();
    await settle();
    expect(hub.sessions.map(({ said }) => said)).toEqual([[], ["hello"]]);
    expect(thread.id).toBe(hub.sessions[1].ref);
    expect(thread.texts).toEqual(["hello", "Reply to hello"]);
  });
});

test("a stamp is on disk, with the instance that the user saw, before it is sent", async () => {
  const { thread, session, sent, settle } = await openThread();
  await thread.send("hello");
  const [{ wire }] = thread.storage.load().lanes["harness-sdk"].commands;
  expect(sent("turn/start")).toEqual([]);
  await settle();
  expect(sent("turn/start")).toMatchObject([{ ...wire.params[0], expectedInstanceId: session.data.id }]);
});

test("a message is in the outbox or the thread, under its own id, at every moment", async () => {
  const { hub, thread, settle } = await openThread();
  hub.respond = (turn) => turn.say("one two three", { perSecond: 5 }).then(() => turn.finish());
  const ids = [];
  const missing = new Set();
  const check = () => {
    const shown = [...thread.outbox.entries, ...thread.messages, ...waitingMessages(thread.run)].map(({ id }) => id);
    for (const id of ids) if (!shown.includes(id)) missing.add(id);
  };
  for (const source of [thread.outbox, thread.link.state, thread.window.content]) source.subscribe(check);
  for (const behavior of ["auto", "auto", "auto", "steer"]) ids.push(await thread.send(behavior, { behavior }));
  await settle(100);
  await thread.ask("run/send", { messageId: ids[2], behavior: "steer" });
  await settle();
  expect([...missing]).toEqual([]);
  expect(thread.messages.filter(({ role }) => role === "user").map(({ id }) => id)).toEqual([
    ids[0],
    ids[3],
    ids[2],
    ids[1],
  ]);
});

test.each([1, 2, 3, 4, 5, 6])("messages arrive once and in order through random faults (seed %i)", async (seed) => {
  const { hub, thread, session, runtime, settle } = await openThread({ seed });
  const pick = (list) => list[Math.floor(runtime.random() * list.length)];
  hub.readDelayMs = () => runtime.random() * 300;
  hub.respond = (turn) => turn.say("a b c", { perSecond: 10 }).then(() => turn.finish());
  const texts = Array.from({ length: 30 }, (_, index) => `m${index}`);
  for (const text of texts) {
    const method = pick(["turn/start", "turn/queue"]);
    await pick([
      () => hub.cut(pick([method, "thread/read"]), pick(MOMENTS)),
      () => hub.refuse(method, backpressure()),
      () => hub.stall(method, 700),
      () => hub.dropAll(),
      () => session.resync(),
      () => thread.restart(),
    ])();
    await thread.send(text);
    await settle(runtime.random() * 600);
  }
  await settle(300_000);
  expect(session.said).toEqual(texts);
  expect(thread.entries).toEqual([]);
});

test("backpressure is answered with the same request, paced", async () => {
  const { hub, thread, session, settle, sent } = await openThread();
  hub.refuse("turn/start", backpressure(), 3);
  await thread.send("hello");
  await settle(200);
  expect(sent("turn/start")).toHaveLength(1);
  await settle();
  expect(sent("turn/start")).toEqual(Array(4).fill(sent("turn/start")[0]));
  expect(session.said).toEqual(["hello"]);
});

test("a start that another client beat is queued under a new id", async () => {
  const { hub, thread, session, open, settle, sent } = await openThread();
  const other = await open({ id: session.ref });
  const turn = hub.next();
  await Promise.all([other.send("theirs"), thread.send("mine")]);
  await settle();
  (await turn).finish();
  await settle();
  expect(session.said).toEqual(["theirs", "mine"]);
  expect(sent("turn/queue")[0].clientMutationId).not.toBe(sent("turn/start")[1].clientMutationId);
});

test("a cancel that comes after its message has begun says so", async () => {
  const context = await openThread();
  const { thread, session, settle } = context;
  const { turn, id } = await queueOne(context);
  await thread.ask("run/dequeue", { messageId: id });
  context.hub.next();
  turn.finish();
  await settle();
  expect([session.said, thread.state.notice]).toEqual([["first", "queued"], { code: "already-sending" }]);
});

describe("a stop", () => {
  test("parks the queue, and the next message goes behind it", async () => {
    const context = await openThread();
    const { thread, session, settle } = context;
    await queueOne(context);
    await thread.stop();
    await settle();
    expect([thread.state.status, thread.waiting]).toEqual(["stopped", ["queued"]]);
    await thread.send("later");
    await settle();
    expect(session.said).toEqual(["first", "queued", "later"]);
  });

  test("is undone by Continue", async () => {
    const context = await openThread();
    const { thread, settle } = context;
    await queueOne(context);
    await thread.stop();
    await settle();
    expect(thread.state.capabilities).toContain("continue");
    await thread.ask("run/continue", {});
    await settle();
    expect(thread.texts).toEqual(["first", "queued", "Reply to queued"]);
  });

  test("is never replayed into a later turn", async () => {
    const context = await openThread();
    const { hub, thread, settle, applied } = context;
    const { turn } = await queueOne(context);
    hub.cut("turn/interrupt", "before");
    await thread.stop();
    await settle(5);
    hub.next();
    turn.finish();
    await settle();
    expect(applied()).not.toContain("turn/interrupt");
    expect([thread.state.status, thread.entries]).toEqual(["running", []]);
  });
});

describe("a message is held", () => {
  test.each(["unsent", "uncertain"])("when its session was cleared while it was %s", async (state) => {
    const { hub, thread, session, settle } = await openThread();
    if (state === "unsent") hub.dropAll();
    else hub.cut("turn/start", "before");
    await settle(5);
    const id = await thread.send("hello");
    await settle(5);
    session.clear();
    await settle();
    expect([thread.entries, session.said]).toEqual([["session-cleared"], []]);
    await thread.outbox.release(id);
    await settle();
    expect(session.said).toEqual(["hello"]);
  });

  test("when its session was deleted", async () => {
    const { hub, thread, session, settle } = await openThread();
    await thread.send("one");
    await thread.send("two");
    hub.deleteSession(session);
    await settle();
    expect(thread.entries).toEqual(["thread-gone", "thread-gone"]);
    expect(thread.link.link.get()).toEqual({ status: "stopped", problem: { code: "thread-gone" } });
  });

  test("with the hub's words when refused, and later ones pass it", async () => {
    const { hub, thread, session, settle } = await openThread();
    hub.refuse("turn/start", invalid("too many images"));
    await thread.send("one");
    await thread.send("two");
    await settle();
    expect(thread.outbox.entries).toMatchObject([
      { localMeta: { problem: { code: "refused", detail: "too many images" } } },
    ]);
    expect(session.said).toEqual(["two"]);
  });

  test("when the hub cannot tell, keeping its id and its place", async () => {
    const { hub, thread, session, settle, sent } = await openThread();
    hub.refuse("turn/start", outcomeUnknown(), 7);
    const id = await thread.send("one");
    await thread.send("two");
    await settle(60_000);
    expect(thread.entries).toEqual(["outcome-unknown", "queued"]);
    await thread.outbox.release(id);
    await settle();
    expect(session.said).toEqual(["one", "two"]);
    expect(sent("turn/start")[7]).toEqual(sent("turn/start")[0]);
  });

  test("when a replay is refused in a way that leaves the first attempt open", async () => {
    const { hub, thread, settle, sent } = await openThread();
    hub.cut("turn/start", "before");
    hub.refuse("turn/start", conflict("turn is already active"));
    await thread.send("hello");
    await settle();
    expect([thread.entries, sent("turn/queue")]).toEqual([["outcome-unknown"], []]);
  });

  test("when its session cannot be made, and a release tries again", async () => {
    const { hub, open, settle } = world();
    hub.isDown = true;
    const thread = await open({ setup: { folder: FOLDER } });
    const id = await thread.send("hello");
    hub.refuse("thread/start", invalid("model is required"));
    hub.isDown = false;
    await settle();
    expect(thread.entries).toEqual(["refused", "refused"]);
    await thread.outbox.release(id);
    await settle();
    expect(thread.texts).toEqual(["hello", "Reply to hello"]);
  });
});

describe("a daemon that is not running", () => {
  test("is resumed for a message, if no turn was cut off", async () => {
    const { thread, settle } = await openThread({ session: { live: false }, messages: 2 });
    await thread.send("hello");
    await settle();
    expect(thread.texts).toEqual(["Message 1", "Message 2", "hello", "Reply to hello"]);
  });

  test.each(["release", "resume"])("is shown dead after a kill mid-turn, and waits for a %s", async (consent) => {
    const context = await openThread();
    const { thread, session, settle, done } = context;
    await queueOne(context);
    session.kill();
    await settle();
    expect(thread.state).toMatchObject({ status: "error", notice: { code: "agent-dead" } });
    expect(thread.waiting).toEqual(["queued"]);
    const id = await thread.send("later");
    await settle();
    expect([thread.entries, session.data.live]).toEqual([["resume-needed"], false]);

    await done(consent === "release" ? thread.outbox.release(id) : thread.link.actions.resume({}));
    expect(session.said).toEqual(["first", "queued", "later"]);
    expect(thread.state).toMatchObject({ status: "ready" });
  });
});

test("after a rotation the link stops and asks for the token, and the outbox survives", async () => {
  const { hub, thread, session, connection, settle } = await openThread();
  hub.rotate("new-token");
  await thread.send("hello");
  await settle();
  expect(thread.link.link.get()).toEqual({ status: "stopped", problem: { code: "token-refused" } });
  connection.token = "new-token";
  await thread.restart();
  await settle();
  expect(session.said).toEqual(["hello"]);
});

test("a hub that is killed as it answers, and comes back from its saved state, runs the message once", async () => {
  const saves = [];
  const before = await openThread({ persist: (state) => saves.push(JSON.stringify(state)) });
  before.hub.cut("turn/start", "during");
  await before.thread.send("hello");
  await before.settle(1);
  before.thread.close();

  const after = world({ state: JSON.parse(saves.find((save) => save.includes("hello"))) });
  const thread = await after.open({ id: before.session.ref, storage: before.thread.storage });
  expect([before.thread.entries, thread.entries]).toEqual([["sending"], []]);
  expect(thread.texts).toEqual(["hello", "Reply to hello"]);
});

test("a closed link leaves no socket and no timer", async () => {
  const { hub, thread, runtime, settle } = await openThread();
  hub.refuse("turn/start", backpressure(), 9);
  await thread.send("hello");
  await settle(1000);
  thread.close();
  await settle(10);
  expect([hub.peers.size, runtime.pendingTimers]).toEqual([0, 0]);
});
