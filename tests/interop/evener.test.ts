/** Against a running hub on this computer: docs/evener.md says how. It deletes the sessions that it makes. */
import { readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { createHubDriver } from "../../lib/appwire/driver/driver.ts";
import { AppwireClient, beginPairing, webSocketDial } from "../../lib/exports/appwire.ts";
import { systemRuntime } from "../../lib/io/runtime.ts";
import { call, editOf, optionOf, reply, startEvenerModel } from "../support/evener-model.ts";
import { invitationTo } from "../support/fake-hub/pairing.ts";
import { HubThread } from "../support/hub-thread.ts";
import { scratchFolder } from "../support/process.ts";

const { EVENER_RPC_URL: url = "", EVENER_HUB_TOKEN: token, EVENER_MODEL_PORT: modelPort } = process.env;
const connection = {
  id: "hub",
  kind: "evener",
  name: "Hub",
  address: url.replace(/^ws|\/rpc$/g, (part) => (part === "ws" ? "http" : "")),
  token,
};
const DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

const bearerDial = ({ token }) =>
  webSocketDial((url) => new WebSocket(url, { headers: { authorization: `Bearer ${token}` } }));

/** The next request of `method` loses its socket: `before` it is sent, or `during` it, in place of its answer. */
let cut;

const cuttingDial = (hub) => (url, protocols, events) => {
  let doomedId;
  const lose = () => {
    socket.close();
    queueMicrotask(events.close);
  };
  const message = (text) => {
    if (doomedId === undefined) events.message(text);
    else if (JSON.parse(text).id === doomedId) lose();
  };
  const socket = bearerDial(hub)(url, protocols, { ...events, message });
  const send = (text) => {
    const { id, method } = JSON.parse(text);
    const when = cut?.method === method && cut.when;
    if (when) cut = undefined;
    if (when === "before") return lose();
    if (when === "during") doomedId = id;
    socket.send(text);
  };
  return { ...socket, send };
};

const driver = createHubDriver({ runtime: systemRuntime, dial: cuttingDial, fetch });
const connect = (signal) => driver.connect(connection, signal);
const asked = ({ messages }) => messages.filter(({ role }) => role === "user").map(({ parts }) => parts.at(-1).text);
const tools = ({ messages }) => messages.flatMap(({ parts }) => parts.filter(({ type }) => type === "tool"));
const reaches = (thread, status) => expect.poll(() => [thread.state?.status, thread.entries]).toEqual([status, []]);

async function request(method, params) {
  const client = new AppwireClient({ url, dial: bearerDial(connection) });
  await client.connect();
  return client.request(method, params).finally(() => client.close());
}

async function open(thread) {
  const opened = await HubThread.open(connect, systemRuntime, thread);
  onTestFinished(async () => {
    if (opened.link.link.get().status !== "stopped") await opened.link.actions.delete({});
    opened.close();
  });
  return opened;
}

async function newThread({ launchOverrides } = {}) {
  const folder = realpathSync(scratchFolder("evener"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const started = launchOverrides && (await request("thread/start", { cwd: folder, launchOverrides }));
  const thread = await open(started ? { id: started.thread.evener.ref } : { setup: { folder } });
  await reaches(thread, "ready");
  return Object.assign(thread, { folder });
}

describe.skipIf(!url || !token)("a real hub", () => {
  let model;
  let isV3;
  beforeAll(async () => {
    const client = new AppwireClient({ url, dial: bearerDial(connection) });
    isV3 = (await client.connect().finally(() => client.close())).protocolVersion === "evener-appwire-v3";
    if (modelPort) model = await startEvenerModel(Number(modelPort));
  });
  afterAll(() => model?.stop());

  test("takes its token and refuses another", async () => {
    const { signal } = new AbortController();
    expect(await driver.probe(connection, signal)).toEqual({ address: connection.address });
    await expect(driver.probe({ ...connection, token: "wrong" }, signal)).rejects.toThrow("token-refused");
  });

  test("pairs a device whose code its operator approves", async ({ skip }) => {
    skip(isV3);
    // An invitation cannot name loopback, so the claim goes to the hub whatever it names.
    const named = { host: "hub.invalid", port: 9180 };
    const { invitation } = await request("evener/devicePairing/create", {
      origin: `http://${named.host}:${named.port}`,
    });
    const toHub = (address, init) => fetch(connection.address + new URL(address).pathname, init);
    const text = invitationTo({ ...named, secret: Uint8Array.fromHex(invitation) });
    const pairing = beginPairing(text, { runtime: systemRuntime, fetch: toHub });
    const finished = pairing.finish(new AbortController().signal);
    const claims = async () => (await request("evener/devicePairing/read", { invitation })).claims;
    await expect.poll(claims).toMatchObject([{ client: "Sidewire", comparison: pairing.comparison }]);
    await request("evener/devicePairing/approve", { invitation, publicKey: (await claims())[0].publicKey });
    const { signal } = new AbortController();
    expect(await driver.probe({ ...connection, token: await finished }, signal)).toEqual({
      address: connection.address,
    });
  });

  test("makes, lists, renames, finds and deletes a session", async () => {
    const thread = await newThread();
    const { threads } = thread.backend.list(thread.signal);
    const row = () => threads.get()?.rows.find(({ id }) => id === thread.id);
    const { models, folders, search } = thread.backend.queries;
    expect((await models({ folder: thread.folder })).map(({ id }) => id)).toContain(thread.state.settings.model);
    expect((await folders({ prefix: thread.folder.slice(0, -1) })).join()).toContain(thread.folder);
    await thread.link.actions.rename({ title: "Quokka census" });
    await expect.poll(row).toMatchObject({ title: "Quokka census", project: thread.folder });
    await expect.poll(() => search({ query: "quokka" })).toMatchObject([{ id: thread.id }]);
    await thread.link.actions.delete({});
    expect(row()).toBeUndefined();
    await expect.poll(() => thread.link.link.get().status).toBe("stopped");
  });

  test("makes one session when the answer to thread/start is lost", async () => {
    cut = { method: "thread/start", when: "during" };
    const thread = await newThread();
    const { data } = await request("thread/list", {});
    expect(data.filter(({ cwd }) => cwd === thread.folder).map(({ evener }) => evener.ref)).toEqual([thread.id]);
  });

  describe.skipIf(!modelPort)("with a scripted model", () => {
    async function begin(thread, text = "first") {
      const turn = model.next();
      await thread.send(text);
      await reaches(thread, "running");
      return turn;
    }

    test.each(["before", "during"])("runs each mutation once when the socket is cut %s it", async (when) => {
      const thread = await newThread();
      const cutting = async (method, act) => {
        cut = { method, when };
        const result = await act();
        await expect.poll(() => [cut, thread.entries]).toEqual([undefined, []]);
        return result;
      };
      const first = await cutting("turn/start", () => begin(thread));
      const cancelled = await cutting("turn/queue", () => thread.send("cancelled"));
      const promoted = await thread.send("promoted");
      await thread.send("parked");
      await cutting("turn/steer", () => thread.send("steer", { behavior: "steer" }));
      await cutting("turn/cancelQueued", () => thread.ask("run/dequeue", { messageId: cancelled }));
      await cutting("turn/promoteQueuedAsSteer", () =>
        thread.ask("run/send", { messageId: promoted, behavior: "steer" }),
      );
      await expect.poll(() => thread.waiting).toEqual(["steer", "promoted", "parked"]);
      const second = model.next();
      call(first, "shell", { command: "true" });
      await second;
      await cutting("turn/interrupt", () => thread.stop());
      await reaches(thread, "stopped");
      await thread.send("last");
      await expect.poll(() => asked(thread)).toEqual(["first", "steer", "promoted", "parked", "last"]);
      expect(thread.messages.map(({ id }) => id)).toContain(promoted);
    });

    test("continues a queue that a stop parked", async () => {
      const thread = await newThread();
      await begin(thread);
      await thread.send("steer", { behavior: "steer" });
      await thread.send("one");
      await thread.send("two");
      await expect.poll(() => [thread.waiting, thread.entries]).toEqual([["steer", "one", "two"], []]);
      await thread.stop();
      await reaches(thread, "stopped");
      await thread.ask("run/continue", {});
      await reaches(thread, "ready");
      expect(thread.texts).toEqual(["first", "steer", "one\n\ntwo", "Done."]);
    });

    test("releases a steer that a stop parked with the next message", async () => {
      const thread = await newThread();
      await begin(thread);
      await thread.send("steer", { behavior: "steer" });
      await reaches(thread, "running");
      await thread.stop();
      await reaches(thread, "stopped");
      await thread.send("later");
      await reaches(thread, "ready");
      expect(thread.texts).toEqual(["first", "later", "steer", "Done."]);
    });

    test("streams, runs tools, and shows the same once saved and resumed", async () => {
      const thread = await newThread();
      writeFileSync(join(thread.folder, "notes.md"), "alpha\nbeta\n");
      const turn = await begin(thread);
      turn.reasoning("Let me see");
      await expect
        .poll(() => thread.messages.at(-1).parts)
        .toEqual([{ type: "reasoning", text: "Let me see", state: "streaming" }]);
      const second = model.next();
      call(turn, "shell", { command: "echo out; exit 3", purpose: "Check" });
      call(await second, "edit_file", editOf("notes.md", { old_string: "beta", new_string: "gamma" }));
      const expected = [
        { isError: true, output: expect.stringContaining("out"), state: "done" },
        { metadata: { diff: expect.stringContaining("-beta\n+gamma") } },
      ];
      await reaches(thread, "ready");
      expect(tools(thread)).toMatchObject(expected);
      expect(tools(thread)[0].metadata.purpose).toBe("Check");
      expect(readFileSync(join(thread.folder, "notes.md"), "utf8")).toBe("alpha\ngamma\n");
      await expect.poll(() => thread.state.work.context.used).toBeGreaterThan(0);

      await thread.link.actions.shutdown({});
      await expect.poll(() => thread.state.capabilities).toContain("resume");
      expect([tools(thread), thread.state.status]).toMatchObject([expected, "ready"]);
      await thread.send("again");
      await expect.poll(() => thread.texts).toEqual(["first", "Done.", "again", "Done."]);
    });

    test("shows what became of a steer that came too late, and why a turn failed", async () => {
      const thread = await newThread();
      const turn = await begin(thread);
      await thread.send("late", { behavior: "steer" });
      await reaches(thread, "running");
      reply(turn, "Finished");
      // A newer agent gives it a turn of its own.
      await expect.poll(() => thread.texts).toEqual(["first", "Finished", "late", ...(isV3 ? [] : ["Done."])]);
      const notices = isV3 ? [{ code: "steer-too-late" }] : undefined;
      await expect.poll(() => thread.messages[2].metadata?.notices).toEqual(notices);
      await reaches(thread, "ready");
      (await begin(thread, "second")).fail(400, "no such luck");
      await reaches(thread, "error");
      expect(thread.messages.at(-1)).toMatchObject({
        status: "failed",
        error: expect.stringContaining("no such luck"),
      });
    });

    test("asks a question, and gets the answer", async () => {
      const thread = await newThread();
      const { threads } = thread.backend.list(thread.signal);
      const options = [optionOf("Postgres", "Big"), optionOf("SQLite", "Small")];
      call(await begin(thread), "ask_user", { questions: [{ header: "Database", question: "Which?", options }] });
      await reaches(thread, "input-required");
      await expect.poll(() => threads.get().rows.find(({ id }) => id === thread.id).activity).toBe("waiting");
      await thread.restart();
      await reaches(thread, "input-required");
      expect(thread.run.inputRequests[0].questions[0].options).toMatchObject([{ detail: "Big" }, { detail: "Small" }]);
      const next = model.next();
      await thread.answer({ answers: [{ kind: "options", labels: ["SQLite"] }] });
      expect((await next).prompt).toContain('[answers]\n1. [Database] → "SQLite"');
      await expect.poll(() => asked(thread)).toEqual(["first", "Database: SQLite"]);
    });

    test("asks to leave its sandbox", async () => {
      const thread = await newThread({ launchOverrides: { sandbox: "read-only" } });
      const { threads } = thread.backend.list(thread.signal);
      call(await begin(thread), "write_file", { file_path: "made.txt", content: "made" });
      await reaches(thread, "input-required");
      await expect.poll(() => threads.get().rows.find(({ id }) => id === thread.id).activity).toBe("waiting");
      await thread.restart();
      await expect.poll(() => tools(thread)).toMatchObject([{ state: "pendingApproval" }]);
      await thread.answer({ decision: "approve" });
      await reaches(thread, "ready");
      expect(readFileSync(join(thread.folder, "made.txt"), "utf8")).toBe("made");
    });

    test("is stopped while it asks to leave its sandbox", async () => {
      const thread = await newThread({ launchOverrides: { sandbox: "read-only" } });
      call(await begin(thread), "write_file", { file_path: "made.txt", content: "made" });
      await expect.poll(() => thread.state.capabilities).toContain("stop-waiting");
      await thread.stop();
      await reaches(thread, "ready");
      expect([readdirSync(thread.folder), thread.state.notice]).toEqual([[], undefined]);
    });

    test("has tasks, a job's output and a delegate's transcript", async () => {
      const thread = await newThread();
      const [turn, second, third] = [await begin(thread), model.next(), model.next()];
      const tasks = [{ type: "verify", description: "Test it", prompt: "Test" }];
      call(turn, "task_list", { action: "append", tasks, add: tasks });
      call(await second, "shell", { command: "echo from the job", mode: "background" });
      call(await third, "delegate", { task: "Count the files", prompt: "Count the files" });
      await expect
        .poll(() => thread.state.work)
        .toMatchObject({
          tasks: [{ description: "Test it" }],
          jobs: [{ status: "done", exitCode: 0 }],
          delegates: [{ description: "Count the files", status: "done" }],
        });
      const { jobs, delegates } = thread.state.work;
      expect(await thread.link.actions.jobOutput({ id: jobs[0].id, bytes: 4096 })).toEqual({
        text: "from the job\n",
        earlier: "none",
      });
      expect(tools(thread).at(-1).metadata.ns).toBe(delegates[0].ns);
      thread.window.move({ ns: delegates[0].ns, before: 20 });
      await expect.poll(() => thread.texts).toEqual([expect.stringContaining("Count the files"), "Done."]);
    });

    test("stops a delegate", async ({ skip }) => {
      skip(isV3);
      const thread = await newThread();
      const { answer } = model;
      model.answer = (turn) => turn.prompt?.includes("Count for ever") || answer(turn);
      onTestFinished(() => void Object.assign(model, { answer }));
      call(await begin(thread), "delegate", { prompt: "Count for ever" });
      const delegates = () => thread.state.work.delegates;
      await expect.poll(delegates).toMatchObject([{ status: "running" }]);
      await thread.link.actions.stopDelegate({ id: delegates()[0].id });
      await expect.poll(delegates).toMatchObject([{ status: "stopped" }]);
    });

    test("holds a message for a session that was cleared under it", async ({ skip }) => {
      skip(isV3);
      const thread = await newThread();
      await thread.send("first");
      await expect.poll(() => thread.texts).toEqual(["first", "Done."]);
      await reaches(thread, "ready");
      const { instanceId } = thread.state;
      thread.close();
      const id = await thread.send("second");
      await request("thread/clear", { ref: thread.id, clientMutationId: "clear", expectedInstanceId: instanceId });
      await thread.restart();
      await expect.poll(() => [thread.entries, thread.texts]).toEqual([["session-cleared"], []]);
      await thread.outbox.release(id);
      await expect.poll(() => thread.texts).toEqual(["second", "Done."]);
    });

    test("takes an image and a text file, pages, switches model and forks", async () => {
      const thread = await newThread();
      const files = [
        { type: "file", url: `data:image/png;base64,${DOT}`, mediaType: "image/png", filename: "dot.png" },
        { type: "file", url: "data:text/plain;base64,IGjDqQoK", mediaType: "text/plain", filename: "page" },
      ];
      await thread.send("look", { files });
      const texts = Array.from({ length: 25 }, (_, index) => `m${index}`);
      for (const text of texts) await thread.send(text);
      await expect.poll(() => thread.texts.slice(-2)).toEqual(["m24", "Done."]);
      await reaches(thread, "ready");
      await thread.link.actions.configure({ model: "fake/other-model", effort: "high" });
      await expect.poll(() => thread.state.settings).toEqual({ model: "fake/other-model", effort: "high" });
      await thread.link.actions.shutdown({});
      await expect.poll(() => thread.state.capabilities).toContain("resume");
      thread.window.move({ ns: "main", before: 200 });
      await expect.poll(() => asked(thread)).toEqual(["look", ...texts]);
      const [image, file] = thread.messages[0].parts;
      expect([await thread.link.actions.readFile(image), file]).toEqual([files[0].url, files[1]]);

      const { id, text } = await thread.link.actions.fork({ beforeMessageId: thread.messages[2].id });
      const fork = await open({ id });
      await expect.poll(() => [text, fork.texts]).toEqual(["m0", ["look", "Done."]]);
    });

    test.each([false, true])("forks at a message sent after a compaction (and a shutdown: %s)", async (wakes) => {
      const thread = await newThread();
      const texts = Array.from({ length: 8 }, (_, index) => `m${index}`);
      const exchange = async (text) => {
        await thread.send(text);
        await expect.poll(() => thread.texts.slice(-2)).toEqual([text, "Done."]);
        await reaches(thread, "ready");
      };
      for (const text of texts) await exchange(text);
      await thread.link.actions.compact({});
      if (wakes) await thread.link.actions.shutdown({});
      await expect.poll(() => thread.state.capabilities.includes("resume")).toBe(wakes);
      await exchange("after");

      const beforeMessageId = thread.messages.findLast(({ role }) => role === "user").id;
      const { id, text } = await thread.link.actions.fork({ beforeMessageId });
      const fork = await open({ id });
      await expect.poll(() => [text, asked(fork)]).toEqual(["after", texts]);
      const { data } = await request("thread/list", {});
      expect(data.filter(({ cwd }) => cwd === thread.folder)).toHaveLength(2);
    });

    test("shows a killed daemon as dead, and asks before running its turn again", async () => {
      const thread = await newThread();
      // The shell's parent is this session's own daemon.
      call(await begin(thread), "shell", { command: "kill -9 $PPID" });
      await expect.poll(() => thread.state.notice).toEqual({ code: "agent-dead" });
      expect(tools(thread)).toMatchObject([{ state: "streaming" }]);
      const id = await thread.send("later");
      await expect.poll(() => thread.entries).toEqual(["resume-needed"]);
      await thread.outbox.release(id);
      await expect.poll(() => thread.texts.filter((text) => text !== "Done.")).toEqual(["first", "later"]);
      await reaches(thread, "ready");
      expect(thread.texts).toEqual(["first", "Done.", "later", "Done."]);
      const fork = await thread.link.actions.fork({ beforeMessageId: id });
      await open(fork);
      expect(fork.text).toBe("later");
    });
  });
});
