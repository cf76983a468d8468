import { wrap } from "idb";
import { expect, test } from "vitest";
import { ProblemError } from "../../../lib/model/problem.ts";
import { browser, HOST, MODEL } from "../../support/worker.ts";

const scripted = (probe, rest = {}) => ({ setup: [], capabilities: [], probe, ...rest });

test("saves a connection as it was pasted, begins a thread on it, and shows no token", async () => {
  const rig = await browser();
  const { app, id, key, panel } = await rig.connected({
    ...HOST,
    address: " WS://LocalHost:1/ ",
    token: "Bearer secret\n",
  });
  expect(app.state.connections).toMatchObject([{ id, address: "http://localhost:1/threads", hasToken: true }]);
  expect(key.startsWith(`${id}/`)).toBe(true);
  expect(panel.state).toMatchObject({ fresh: true, loading: false, messages: [] });
  expect(app.packets.join()).not.toContain("secret");
  expect(app.state.threads).toEqual([]);
});

test.each([
  [{ token: "wrong" }, "token-refused"],
  [{ address: "localhost:1/other" }, "wrong-server"],
  [{ address: "not an address" }, "bad-address"],
  [{ address: "example.test" }, "permission-missing"],
  [{ kind: "evener", address: "http://hub.test" }, "insecure-hub"],
])("%j is refused as %s, and nothing is saved", async (change, code) => {
  const rig = await browser();
  const app = await rig.app();
  await expect(rig.ticking(app.call("connection/save", { ...HOST, ...change }))).rejects.toThrow(code);
  expect(app.state).toMatchObject({ connections: [] });
});

test("a token that a server repeats is kept out of the failure", async () => {
  const ollama = scripted(({ token }) => Promise.reject(new ProblemError("token-refused", `bad key ${token}`)));
  const app = await (await browser({ drivers: () => ({ ollama }) })).app();
  await expect(app.call("connection/test", { ...HOST, kind: "ollama" })).rejects.toThrow("token-refused: bad key …");
});

test("an edit keeps the stored token for the same server only", async () => {
  const rig = await browser();
  const { app, id } = await rig.connected();
  await app.call("connection/save", { ...HOST, id, name: "Renamed", token: undefined });
  expect(app.state.connections).toMatchObject([{ name: "Renamed", hasToken: true }]);
  const moved = { ...HOST, id, address: "localhost:9/threads", token: undefined };
  await expect(rig.ticking(app.call("connection/save", moved))).rejects.toThrow("token-refused");
});

test("a new name, saved as the form saves it, leaves a live reply running", async () => {
  const rig = await browser();
  const { app, id, panel } = await rig.connected(MODEL);
  await panel.send("one");
  await rig.eventually(() => panel.state.status === "running");
  await app.call("connection/save", { ...MODEL, id, name: "Renamed", allowInsecure: false });
  await panel.send("two", { behavior: "queue" });
  await rig.eventually(() => panel.state.outbox.length === 0);
  expect(panel.state.status).toBe("running");
  await rig.reply(1, "answer");
  await rig.eventually(() => panel.texts.includes("two"));
  expect(panel.state.messages[1]).toMatchObject({ status: "completed", parts: [{ text: "answer" }] });
});

test.each([
  ["send", []],
  ["hold", [{ id: "one", state: "held", problem: { code: "connection-changed" } }]],
])("a new token asks about waiting messages, and can %s them", async (unsent, outbox) => {
  const rig = await browser();
  const { app, id, panel } = await rig.connected();
  rig.server.token = "rotated";
  await panel.send("one");
  await rig.eventually(() => app.state.outbox[0]?.problem?.code === "token-refused");

  const edit = { ...HOST, id, token: "rotated" };
  await expect(app.call("connection/save", edit)).rejects.toThrow("unsent-messages");
  await app.call("connection/save", { ...edit, unsent });
  await rig.eventually(() => panel.state.link.status === "connected" && app.state.outbox.length === outbox.length);
  expect(app.state.outbox).toMatchObject(outbox);
  await rig.eventually(() => rig.agent.turns.length === 1 - outbox.length);
});

test("removing a connection asks about unsent messages, then leaves nothing of it", async () => {
  const rig = await browser();
  const { app, id, panel } = await rig.connected();
  rig.server.stop();
  await panel.send("one");
  await expect(app.call("connection/remove", { id })).rejects.toThrow("unsent-messages");
  await app.call("connection/remove", { id, force: true });
  const nothing = { connections: [], threads: [], outbox: [] };
  expect(app.state).toMatchObject(nothing);
  expect(app.state.current).toBeUndefined();
  rig.closeViews();
  await rig.runtime.advance();
  expect(rig.platform).toMatchObject({ alarmMs: undefined, badge: { count: 0 } });
  await rig.boot();
  expect((await rig.app({ threads: { limit: 5, archived: false } })).state).toMatchObject(nothing);
});

test("provisioning twice makes one connection, and leaves the current thread alone", async () => {
  const rig = await browser();
  await rig.worker.provision({ ...HOST, id: "launcher" });
  const { current } = (await rig.app()).state;
  await rig.boot();
  await rig.worker.provision({ ...HOST, id: "launcher" });
  expect((await rig.app()).state).toMatchObject({ current, connections: [{ id: "launcher" }] });
  expect(current).toMatch(/^launcher\//);
});

test("discovery offers the servers that answer, one that wants a token too", async () => {
  const drivers = () => ({
    evener: scripted(() => Promise.reject(new ProblemError("token-refused"))),
    ollama: scripted(async ({ address }) => ({ address, models: [{ id: "small" }] })),
    openai: scripted(() => Promise.reject(new ProblemError("unreachable"))),
  });
  const rig = await browser({ drivers });
  rig.platform.hasPermission = async () => true;
  const found = await (await rig.app()).call("connection/discover");
  expect(found).toMatchObject([{ kind: "evener" }, { kind: "ollama", model: "small" }]);
});

test("a model connection saved without a model takes the server's first", async () => {
  const { app } = await (await browser()).connected({ ...MODEL, model: " " });
  expect(app.state.connections).toMatchObject([{ model: "manual" }]);
});

test("a database from a newer version is reported", async () => {
  const rig = await browser();
  (await wrap(rig.indexedDB.open("sidewire", 99))).close();
  await rig.boot();
  expect((await rig.app()).state.problem).toEqual({ code: "storage-newer" });
});
