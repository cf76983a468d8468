import { once } from "node:events";
import { readdirSync, rmSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { LIST_PROTOCOL, THREAD_PROTOCOL } from "../../../lib/agent/protocol.ts";
import { serverFromEnvironment } from "../../../lib/hosts/environment.ts";
import { serveThreads } from "../../../lib/hosts/node/thread-server.ts";
import { offerHeaders } from "../../../lib/statewire/wire/negotiation.ts";
import { applyOps } from "../../../lib/statewire/wire/ops.ts";
import { manualAgent, userMessage } from "../../support/agent-thread.ts";
import { scratchFolder } from "../../support/process.ts";

const OLD = "2026-09-13";

/** A bare client, which keeps what it was sent. */
async function attach(url, { protocol = THREAD_PROTOCOL, wire, client = "c", token = "key", first = {} } = {}) {
  const socket = new WebSocket(`${url.replace("http", "ws")}/ws?client=${client}`, "statewire.v1");
  onTestFinished(() => socket.terminate());
  const documents = new Map();
  const packets = [];
  const seqs = {};
  socket.on("message", (data) => {
    const packet = JSON.parse(data);
    packets.push(packet);
    for (const { name, seq } of packet.syn?.protocols ?? []) seqs[name] = seq;
    for (const { doc = 0, ...op } of packet.ops ?? []) {
      if (op.op === "mount") documents.set(doc, op);
      else if (op.op === "unmount") documents.delete(doc);
      else documents.set(doc, { ...documents.get(doc), value: applyOps(documents.get(doc).value, [op]) });
    }
  });
  const until = async (read) => {
    while (!read()) await once(socket, "message");
    return read();
  };
  const main = (name = protocol.name) =>
    [...documents.values()].find((doc) => doc.main && doc.protocol === name)?.value;
  const messages = () => [...documents.values()].filter(({ main }) => !main).map(({ value }) => value);
  const call = (method, params, lane = protocol.name, seq = ++seqs[lane]) => {
    const from = packets.length;
    socket.send(JSON.stringify({ cmd: [{ seq, protocol: lane, method, params: [params] }] }));
    const answers = () => packets.slice(from).flatMap(({ cmd = [] }) => cmd);
    return until(() => answers().find((answer) => answer.seq === seq && answer.protocol === lane && answer.type));
  };
  await once(socket, "open");
  socket.send(
    JSON.stringify({ headers: { ...offerHeaders([protocol], wire), authorization: `Bearer ${token}` }, ...first }),
  );
  await until(() => packets[0]);
  return {
    ...{ packets, until, main, messages, call, seqs },
    fin: () => until(() => packets.at(-1).fin),
    chains: () => main("harness-sdk/interest").windows.map(({ chain }) => chain.map(({ id }) => id)),
    watch: (interest) => socket.send(JSON.stringify({ ctx: [{ protocol: protocol.name, value: { interest } }] })),
    send: (id) =>
      call("run/enqueue", { runId: "r", message: userMessage(id), runAnchorMessageId: main().threads.main.headId }),
  };
}

async function start(options = {}) {
  const folder = scratchFolder("threads");
  const agent = manualAgent();
  const serve = () => serveThreads({ agent, database: join(folder, "threads.db"), token: "key", ...options });
  let server = await serve();
  onTestFinished(async () => {
    await server.close();
    rmSync(folder, { recursive: true });
  });
  return {
    agent,
    folder,
    url: server.url,
    thread: (id = "t", options = {}) => attach(`${server.listUrl}/${encodeURIComponent(id)}`, options),
    list: () => attach(server.listUrl, { protocol: LIST_PROTOCOL }),
    async restart() {
      await server.close();
      server = await serve();
    },
  };
}

describe("a thread", () => {
  it("streams appends to every attach, and moves a queued message into the window in one packet", async () => {
    const { agent, thread } = await start();
    const [one, two] = [await thread(), await thread("t", { client: "d" })];
    await one.send("a");
    expect(one.chains()[0]).toEqual(["a", one.main().threads.main.headId]);
    await one.send("b");
    agent.turn.write("text", "😀");
    await two.until(() => two.messages()[1]?.parts.length);
    agent.turn.write("text", " more");
    await two.until(() => two.messages()[1].parts[0].text === "😀 more");
    expect(two.packets.at(-1).ops).toMatchObject([{ op: "add", path: ["parts", 0, "text", 1], value: " more" }]);
    agent.turn.end();
    await two.until(() => two.main().runs[0].queue.length === 0);
    expect(two.messages()).toMatchObject([{ id: "a" }, { status: "completed" }, { id: "b" }, { parts: [] }]);
    expect(two.main()).toMatchObject({
      threads: { main: { title: "a" } },
      capabilities: expect.arrayContaining(["send"]),
    });
  });

  it("keeps watermarks, refusals included, and runs nothing twice across a restart", async () => {
    const { agent, thread, restart } = await start();
    const before = await thread();
    await before.send("a");
    expect(await before.call("run/continue", {})).toMatchObject({
      type: "rejected",
      payload: { reason: "wrong-state" },
    });
    agent.turn.write("text", "half");
    await restart();
    const after = await thread();
    expect(after.seqs["harness-sdk"]).toBe(2);
    expect(after.messages()[1]).toMatchObject({ status: "interrupted", parts: [{ text: "half" }] });
    expect((await after.call("run/enqueue", {}, "harness-sdk", 1)).type).toBe("expired");
    expect((await (await thread("t", { client: "new" })).send("a")).payload).toEqual({ reason: "duplicate-id" });
    expect(agent.turns).toHaveLength(1);
  });

  it("mounts only what its windows cover, and gives an unknown anchor an empty one", async () => {
    const { thread } = await start();
    const writer = await thread();
    for (const id of ["a", "b"]) await writer.send(id).then(() => writer.call("run/stop", { runId: "r" }));
    const interest = [
      { ns: "main", at: "b", before: 1 },
      { ns: "main", at: "nope", before: 1 },
      { ns: "other", before: 1 },
    ];
    const reader = await thread("t", {
      first: { ctx: [{ protocol: "harness-sdk", value: { interest, values: {} } }] },
    });
    expect([reader.chains(), reader.messages().length]).toEqual([[["b"], [], []], 1]);
    expect(reader.main("harness-sdk/interest").windows[0]).toMatchObject({
      after: 0,
      more: { before: true, after: true },
    });
    reader.watch(undefined);
    await reader.until(() => reader.messages().length === 4);
    reader.watch([{ ns: "main", before: 201 }]);
    expect((await reader.fin()).reason).toBe("protocol-error");
  });

  it("takes windows and context as commands at the older date", async () => {
    const { thread } = await start();
    const old = await thread("t", { protocol: { name: "harness-sdk", version: OLD }, wire: { version: OLD } });
    await old.send("a");
    await old.call("set", [{ ns: "main", at: "a", before: 1 }], "harness-sdk/interest");
    expect(old.chains()).toEqual([["a"]]);
    expect((await old.call("set", [{ ns: "main" }], "harness-sdk/interest")).code).toBe("invalid-interest");
    await old.call("set", { page: 1 }, "harness-sdk/context");
    await old.call("patch", [{ op: "replace", path: ["page"], value: 2 }], "harness-sdk/context");
    expect(old.main("harness-sdk/context")).toEqual({ page: 2 });
  });
});

describe("the list", () => {
  it("follows the threads, and keeps names and order across a restart", async () => {
    const { thread, list, restart } = await start();
    const { call, main, until } = await list();
    for (const threadId of ["x", "y"]) await call("thread/create", { threadId });
    await call("thread/rename", { threadId: "x", title: "Mine" });
    await call("thread/archive", { threadId: "y" });
    const refused = [
      call("thread/create", { threadId: "x" }),
      call("thread/unarchive", { threadId: "z" }),
      call("thread/create", {}),
    ];
    expect((await Promise.all(refused)).map(({ code }) => code)).toEqual([
      "duplicate-id",
      "unknown-thread",
      "invalid-params",
    ]);
    expect((await call("models/list", {})).payload).toEqual([{ id: "manual" }]);
    await (await thread("x")).send("a");
    await until(() => main().threads.some(({ activity }) => activity === "running"));
    await restart();
    expect((await list()).main().threads).toMatchObject([
      { id: "x", title: "Mine", activity: "error" },
      { id: "y", status: "archived" },
    ]);
  });

  it("really deletes a running thread", async () => {
    const { agent, thread, list } = await start();
    const doomed = await thread();
    await doomed.send("a");
    const { call, main } = await list();
    await call("thread/delete", { threadId: "t" });
    expect([(await doomed.fin()).reason, agent.turn.signal.aborted, main().threads]).toEqual(["gone", true, []]);
    expect((await thread()).messages()).toEqual([]);
  });
});

describe("the server", () => {
  const status = (url, headers) =>
    new Promise((resolve) => get(url, { headers }, (response) => resolve(response.destroy().statusCode)));
  const stream = { ...offerHeaders([LIST_PROTOCOL]), "statewire-client-id": "c" };

  it("needs its token and its own name", async () => {
    const { url, thread } = await start({ allowedHosts: ["Threads.example"] });
    const asked = (headers) => status(`${url}/threads/stream`, { ...stream, authorization: "Bearer key", ...headers });
    const tries = [{}, { authorization: "" }, { host: "evil.example" }, { host: "threads.example:8" }];
    expect(await Promise.all(tries.map(asked))).toEqual([200, 401, 403, 200]);
    expect((await (await thread("t", { token: "bad" })).fin()).reason).toBe("unauthorized");
    expect(await (await fetch(url)).json()).toMatchObject({ threads: "/threads" });
  });

  it("gives a web page without the token nothing, and a foreign name no socket", async () => {
    const { url } = await start();
    const page = { ...stream, origin: "http://localhost:3000" };
    expect(await status(`${url}/threads/t/stream`, page)).toBe(401);
    const upgrade = { ...page, connection: "upgrade", upgrade: "websocket", authorization: "Bearer key" };
    expect(await status(`${url}/threads/t/ws?client=c`, { ...upgrade, host: "evil.example" })).toBe(403);
  });

  it("without a token serves programs and extensions, but no web page", async () => {
    const { url } = await start({ token: null });
    const tries = [{}, { origin: "chrome-extension://id" }, { origin: "http://localhost:3000" }, { origin: "null" }];
    const asked = (headers) => status(`${url}/threads/stream`, { ...stream, ...headers });
    expect(await Promise.all(tries.map(asked))).toEqual([200, 200, 403, 403]);
  });

  it("takes any thread id, and makes no file of it", async () => {
    const { thread, folder, list } = await start();
    for (const id of ["../x", "ws"]) await (await thread(id)).send("a");
    expect(
      (await list())
        .main()
        .threads.map(({ id }) => id)
        .sort(),
    ).toEqual(["../x", "ws"]);
    expect(readdirSync(folder).sort()).toEqual(["threads.db", "threads.db-wal"]);
  });
});

it.each([
  [{}, undefined],
  [{ OPENAI_API_KEY: "o" }, undefined],
  [
    { OPENAI_BASE_URL: " localhost:11434/ ", ANTHROPIC_API_KEY: "a" },
    { kind: "openai", address: "http://localhost:11434/v1", token: "" },
  ],
  [{ OPENAI_BASE_URL: "https://h.example/v1beta/openai/" }, { address: "https://h.example/v1beta/openai" }],
  [{ OPENAI_BASE_URL: "https://h.example/api/v1/chat/completions" }, { address: "https://h.example/api/v1" }],
  [
    { OPENAI_API_KEY: "o", ANTHROPIC_API_KEY: "a", SIDEWIRE_MODEL: "claude-x" },
    { kind: "anthropic", token: "a" },
  ],
  [
    { OPENAI_API_KEY: "o", SIDEWIRE_MODEL: "m" },
    { address: "https://api.openai.com/v1", token: "o", model: "m" },
  ],
])("reads the model of %j", (env, server) => {
  expect(serverFromEnvironment(env)).toEqual(server && expect.objectContaining(server));
});
