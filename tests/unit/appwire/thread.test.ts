import { describe, expect, test } from "vitest";
import { formatAnswers, readableAnswers } from "../../../lib/appwire/thread/answers.ts";
import { textOf } from "../../../lib/model/message.ts";
import { Refusal, rebuilding } from "../../support/fake-hub/errors.ts";
import { FOLDER } from "../../support/fake-hub/hub.ts";
import { openThread, QUESTIONS, world } from "./harness.ts";

const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => `Message ${from + index}`);

describe("a streaming reply", () => {
  test("changes only its own message, and keeps its id once recorded", async () => {
    const { thread, begin, settle } = await openThread({ messages: 10 });
    const turn = await begin();
    const stream = turn.stream().write("Hel");
    await settle();
    const [before, state] = [thread.messages, thread.state];
    stream.write("lo");
    await settle();
    expect(thread.state).toBe(state);
    expect(thread.messages.filter((message, index) => message !== before[index])).toMatchObject([
      { id: state.headId, parts: [{ text: "Hello", state: "streaming" }] },
    ]);
    stream.end();
    turn.finish();
    await settle();
    expect(thread.messages.at(-1)).toMatchObject({ id: state.headId, status: "completed", parts: [{ text: "Hello" }] });
  });

  test("goes on whole after a resync or a cut, however reads are ordered", async () => {
    const { hub, thread, session, begin, settle } = await openThread();
    const stream = (await begin()).stream().write("a");
    const delays = [500, 10];
    hub.readDelayMs = () => delays.shift() ?? 0;
    for (const fault of [() => session.resync(), () => session.resync(), () => hub.dropAll()]) {
      fault();
      stream.write("b");
      await settle(20);
      stream.write("c");
    }
    await settle();
    expect(thread.texts).toEqual(["first", "abcbcbc"]);
  });

  test("says that the model is being retried, until it answers", async () => {
    const { thread, session, begin, settle } = await openThread();
    const turn = await begin();
    const attempt = turn.stream().write("lost");
    session.notify("evener/thread/modelRetry", { attempt: 1, maxAttempts: 5, message: "overloaded" });
    attempt.reset();
    await settle();
    expect([thread.texts, thread.state.notice]).toEqual([["first"], { code: "retrying", detail: "1/5: overloaded" }]);
    turn.stream().write("again");
    await settle();
    expect(thread.state.notice).toBeUndefined();
  });

  test("that fails says why", async () => {
    const { thread, begin, settle } = await openThread();
    (await begin()).fail("bad key");
    await settle();
    expect(thread.run).toMatchObject({ status: "error", error: { message: "bad key" } });
    expect(thread.messages.at(-1)).toMatchObject({ role: "assistant", status: "failed", error: "bad key", parts: [] });
  });
});

describe("a window", () => {
  test("reads only the pages that it needs", async () => {
    const { thread, sent, settle } = await openThread({ messages: 20_000 });
    expect([thread.texts, sent("thread/turns/list")]).toEqual([range(19_981, 20_000), []]);
    thread.window.move({ ns: "main", at: thread.messages[0].id, before: 50, after: 5 });
    await settle();
    expect(thread.texts).toEqual(range(19_932, 19_986));
    expect(thread.window.content.get().more).toEqual({ before: true, after: true });
    expect(sent("thread/turns/list")).toHaveLength(1);
  });

  test("is a chain from the root, and keeps its place through a reconnect", async () => {
    const { hub, thread, settle } = await openThread({ messages: 150 });
    hub.refuse("thread/turns/list", rebuilding(), 2);
    thread.window.move({ ns: "main", before: 200 });
    await settle();
    const { messages } = thread;
    expect(messages.map(({ parentId }) => parentId)).toEqual([null, ...messages.slice(0, -1).map(({ id }) => id)]);
    thread.window.move({ ns: "main", at: messages[5].id, before: 2 });
    const content = thread.window.content.get();
    hub.dropAll();
    await settle();
    expect(thread.window.content.get()).toBe(content);
    expect(thread.texts).toEqual(range(5, 6));
  });

  test("shows one error, and does not loop, when history cannot be read", async () => {
    const { hub, thread, session, sent, settle } = await openThread({ messages: 2 });
    const reads = sent("thread/read").length;
    hub.refuse("thread/read", new Refusal(-32603, "transcriptHistoryFailed", "bad index"));
    session.resync();
    await settle(60_000);
    expect([thread.texts, thread.state.notice.detail]).toEqual([range(1, 2), "bad index"]);
    expect(sent("thread/read")).toHaveLength(reads + 2);
  });
});

test("tools have their purpose, live output, diff and failure", async () => {
  const { thread, begin, settle } = await openThread();
  const turn = await begin();
  turn.tool("edit_file", { file_path: "a.md", old_string: "one\ntwo", new_string: "one\n2" }).end({ output: "edited" });
  const shell = turn.tool("shell", { command: "make" }, "Build it");
  shell.write("compiling");
  await settle();
  const tools = () => thread.messages.flatMap(({ parts }) => parts.filter(({ type }) => type === "tool"));
  expect(tools()).toMatchObject([
    { state: "done", metadata: { diff: "--- a.md\n+++ a.md\n@@ -1,2 +1,2 @@\n one\n-two\n+2" } },
    { state: "streaming", input: { command: "make" }, output: "compiling", metadata: { purpose: "Build it" } },
  ]);
  shell.end({ output: "no rule", exitCode: 2 });
  await settle();
  expect(tools()[1]).toMatchObject({ state: "done", output: "no rule", isError: true });
});

test("each edit of a call is a hunk of its diff", async () => {
  const { thread, begin, settle } = await openThread();
  const edits = [{ old_string: "one", new_string: "1" }, null, { old_string: "two", new_string: "" }];
  (await begin()).tool("edit_file", { file_path: "a.md", edits }).end({ output: "edited" });
  await settle();
  const hunks = ["@@ -1,1 +1,1 @@\n-one\n+1", "@@ -0,0 +0,0 @@", "@@ -1,1 +0,0 @@\n-two"];
  expect(thread.messages.at(-1).parts[0].metadata.diff).toBe(["--- a.md", "+++ a.md", ...hunks].join("\n"));
});

test("an approval survives a restart, and goes when it is answered elsewhere", async () => {
  const { thread, session, begin, settle } = await openThread();
  (await begin()).tool("write_file", {}).escalate("/etc/hosts");
  await thread.restart();
  await settle();
  const [request] = thread.run.inputRequests;
  expect(request).toMatchObject({ type: "tool-approval", toolName: "write_file", detail: "/etc/hosts" });
  expect(thread.messages.at(-1).parts).toMatchObject([
    { toolInvocationId: request.toolCallId, state: "pendingApproval", approvalId: request.id },
  ]);
  session.resolveEscalation(request.id, true);
  await settle();
  expect(thread.state.status).toBe("running");
});

test("answers are written in the hub's own form, and shown without it", () => {
  const questions = [{ header: "A]" }, { header: "B" }, {}, { header: "D", fallback: "staging" }, { header: "E" }];
  const answers = [
    { kind: "options", labels: ["x", "y"] },
    { kind: "text", text: 'say "hi"\n\u0007😀', note: "short" },
    { kind: "delegate" },
    { kind: "fallback" },
  ];
  expect(formatAnswers(questions, answers).split("\n")).toEqual([
    "[answers]",
    '1. ["A]"] → "x", "y"',
    '2. [B] → free text: "say \\"hi\\"\\n\\x07😀" — note: "short"',
    "3. [Question 3] → you decide",
    '4. [D] → do your stated fallback ("staging")',
    "5. [E] → skipped (no answer)",
  ]);
  expect(readableAnswers(formatAnswers(questions, answers))).toBe(
    [
      "A]: x, y",
      'B: say "hi"\n\u0007😀 — note: short',
      "Question 3: you decide",
      "D: do your stated fallback (staging)",
      "E: skipped (no answer)",
    ].join("\n"),
  );
});

test.each(["[answers]", "[answers]\nare below", '[answers]\n1. [A] → "x"\nand more', 'See\n[answers]\n1. [A] → "x"'])(
  "%j is not taken for answers",
  (text) => expect(readableAnswers(text)).toBe(text),
);

test("a call that its daemon's death cut off is not finished", async () => {
  const { thread, session, begin, settle } = await openThread();
  (await begin()).tool("shell", { command: "make" });
  session.kill();
  await settle();
  expect(thread.messages.at(-1)).toMatchObject({ status: "interrupted", parts: [{ state: "streaming" }] });
});

test("a turn can be stopped at an approval, but a question has left none to stop", async () => {
  const { thread, begin, settle, done } = await openThread();
  (await begin()).tool("write_file", {}).escalate("/etc/hosts");
  await settle();
  expect(thread.state.capabilities).toContain("stop-waiting");
  await done(thread.stop());
  expect(thread.state.status).toBe("ready");
  (await begin()).ask(QUESTIONS);
  await settle();
  expect(thread.state.status).toBe("input-required");
  expect(thread.state.capabilities).not.toContain("stop-waiting");
  expect(thread.run.inputRequests[0].questions[0].options).toMatchObject([{ detail: "Big" }, { detail: "Small" }]);
});

test("a steer says so if it came after the last round, and not otherwise", async () => {
  const { thread, begin, settle } = await openThread();
  const turn = await begin();
  await thread.send("in time", { behavior: "steer" });
  await settle();
  const stream = turn.stream().write("answer");
  await thread.send("too late", { behavior: "steer" });
  await settle();
  stream.end();
  turn.finish();
  await settle();
  const noticed = thread.messages.filter(({ metadata }) => metadata?.notices?.[0].code === "steer-too-late");
  expect(noticed.map(textOf)).toEqual(["too late"]);
});

test("a known /name becomes a command or a skill, and any other stays text", async () => {
  const skills = [
    { name: "tdd", available: true, userInvocable: true },
    { name: "hidden", available: true },
  ];
  const diagnostics = { commands: [{ name: "review" }], skills };
  const { hub, thread, settle } = await openThread({ session: { fields: { diagnostics } } });
  for (const text of ["/review the diff", "/tdd", "/hidden", "/etc/hosts is odd"]) await thread.send(text);
  await settle();
  expect(hub.state.applied.map(({ input }) => input)).toEqual([
    [
      { type: "command", name: "review" },
      { type: "text", text: "the diff" },
    ],
    [{ type: "skill", name: "tdd" }],
    [{ type: "text", text: "/hidden" }],
    [{ type: "text", text: "/etc/hosts is odd" }],
  ]);
});

test("images and text files come back as the files they were", async () => {
  const { thread, settle, done } = await openThread();
  const page = 'é "x"\n</attachment>\n\n<attachment name="b" type="text/plain" length="1">\n';
  thread.attachments.set("dot", new Blob([Uint8Array.of(1, 2, 3)])).set("page", new Blob([page]));
  const files = [
    { type: "file", url: "attachment:dot", mediaType: "image/png", filename: "dot.png" },
    { type: "file", url: "attachment:page", mediaType: "text/markdown", filename: 'A "page"' },
  ];
  await thread.send("Look", { files });
  await expect.poll(() => settle().then(() => thread.messages.length)).toBe(2);
  const [image, file, text] = thread.messages[0].parts;
  expect(await done(thread.link.actions.readFile(image))).toBe("data:image/png;base64,AQID");
  expect([file.filename, await (await fetch(file.url)).text(), text.text]).toEqual(['A "page"', page, "Look"]);
});

test.each(["//other.test/x", "@other.test/s/a/images/b", "/api/health", "/s/../images/rpc"])(
  "a file at %s is not fetched",
  async (url) => {
    const { thread } = await openThread();
    await expect(thread.link.actions.readFile({ url })).rejects.toThrow("unsupported");
  },
);

test("work lists tasks, jobs and delegates, whose output and transcripts open", async () => {
  const { hub, thread, session, settle, done } = await openThread();
  const child = hub.addSession({ fields: { kind: "subagent" } }).seed(2);
  const output = "é".repeat(50_000);
  session.data.tasks.push({ id: 1, description: "Test", status: "in_progress" });
  session.data.jobs.push(
    ...[0, 10, 100_000].map((retainedStartBytes, jobId) => ({
      jobId: `j${jobId}`,
      status: "running",
      description: "make",
      output,
      retainedStartBytes,
    })),
  );
  session.data.delegates.push({ delegateId: "dlg", childRef: child.ref, description: "Count", status: "running" });
  session.notify("evener/task/updated");
  session.notify("evener/thread/activity/changed");
  await settle();
  const { tasks, jobs, delegates } = thread.state.work;
  expect([tasks, jobs.length]).toEqual([[{ id: "1", description: "Test", status: "running" }], 3]);

  const { jobOutput, stopDelegate } = thread.link.actions;
  expect(await done(jobOutput({ id: "j0", bytes: 5 }))).toEqual({ text: "éé", earlier: "more" });
  expect(await done(jobOutput({ id: "j0", bytes: 1e6 }))).toEqual({ text: output, earlier: "none" });
  expect(await done(jobOutput({ id: "j1", bytes: 1e6 }))).toEqual({ text: output.slice(5), earlier: "pruned" });
  expect(await done(jobOutput({ id: "j2", bytes: 1e6 }))).toEqual({ text: "", earlier: "pruned" });

  thread.window.move({ ns: delegates[0].ns, before: 20 });
  await done(stopDelegate({ id: "dlg" }));
  expect([thread.texts, thread.state.work.delegates[0].status]).toEqual([range(1, 2), "stopped"]);
  thread.window.move({ ns: "main", before: 20 });
  await settle();
  expect([...[...hub.peers][0].subscriptions]).toEqual([session.ref]);
});

test.each(["evener-appwire-v7", "evener-appwire-v8"])("actions change a thread on %s", async (version) => {
  const { hub, thread, session, done } = await openThread({ version, messages: 4 });
  const { actions } = thread.link;
  await done(actions.rename({ title: "Plans" }));
  await done(actions.configure({ model: "fake/large", effort: "high" }));
  await done(actions.goal({ objective: "Ship" }));
  await done(actions.compact({}));
  const settings = { model: "fake/large", effort: "high" };
  expect(thread.state).toMatchObject({ title: "Plans", settings, work: { goal: { objective: "Ship" } } });
  expect(thread.messages.at(-1).parts[0].metadata).toEqual({ housekeeping: "Context summary" });

  const fork = await done(actions.fork({ beforeMessageId: thread.messages[2].id }));
  expect([fork.text, hub.session(fork.id).data.items.length]).toEqual(["Message 3", 2]);
  await done(actions.clear({}));
  expect([thread.messages, thread.state.instanceId]).toEqual([[], session.data.id]);
  await expect(done(actions.configure({ model: "fake/none" }))).rejects.toThrow("refused: unknown model none");
  await done(actions.delete({}));
  expect(hub.sessions.map(({ ref }) => ref)).toEqual([fork.id]);
});

describe("the list", () => {
  test("has every session but delegates, and calls only a question a need", async () => {
    const { hub, thread, begin, settle } = await openThread();
    for (let count = 0; count < 1200; count++) hub.addSession({ live: false, updatedAt: count });
    hub.addSession({ fields: { kind: "subagent" } });
    const { threads } = thread.backend.list(thread.signal);
    const turn = await begin();
    const activities = [threads.get().rows[0].activity];
    const old = threads.get().rows.at(-1);
    turn.ask(QUESTIONS);
    await settle();
    activities.push(threads.get().rows[0].activity);
    await thread.send("SQLite");
    await settle();
    expect([...activities, threads.get().rows[0].activity]).toEqual(["running", "waiting", undefined]);
    expect(threads.get().rows).toHaveLength(1201);
    expect(threads.get().rows.at(-1)).toBe(old);
  });

  test("takes in more new sessions than a page holds, and otherwise reads one page", async () => {
    const { hub, thread, settle, sent } = await openThread();
    const { threads } = thread.backend.list(thread.signal);
    await settle();
    for (let count = 0; count < 300; count++) hub.addSession();
    await settle();
    const reads = sent("thread/list").length;
    hub.addSession();
    await settle();
    expect([threads.get().rows.length, sent("thread/list").slice(reads)]).toEqual([302, [{ limit: 100 }]]);
  });

  test("learns in time of a change past its first page, and then rests", async () => {
    const { hub, thread, settle, sent } = await openThread();
    const [oldest] = Array.from({ length: 150 }, (_, updatedAt) => hub.addSession({ live: false, updatedAt }));
    const { threads } = thread.backend.list(thread.signal);
    await settle();
    hub.deleteSession(oldest);
    await settle(6 * 60_000);
    expect(threads.get().rows).toHaveLength(150);
    const reads = sent("thread/list").length;
    await settle(20 * 60_000);
    expect(sent("thread/list")).toHaveLength(reads);
  });

  test("and the pickers connect only while they are asked", async () => {
    const { hub, connect, done } = world();
    const { ref } = hub.addSession({ name: "Old" }).seed(1);
    const { queries } = connect(new AbortController().signal);
    expect(await done(queries.models({}))).toContainEqual({
      id: "fake/small",
      name: "Small",
      efforts: ["low", "high"],
    });
    expect(await done(queries.folders({ prefix: "/home/user/p" }))).toEqual([FOLDER]);
    expect(await done(queries.search({ query: "Mess" }))).toEqual([{ id: ref, title: "Old", snippet: "Message 1" }]);
    expect(hub.peers.size).toBe(0);
  });
});
