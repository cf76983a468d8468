import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { LIST_PROTOCOL, THREAD_PROTOCOL } from "../../../lib/agent/protocol.ts";
import { LIMITS } from "../../../lib/model/limits.ts";
import { offerHeaders } from "../../../lib/statewire/wire/negotiation.ts";
import { startModelServer } from "../../support/model-server.ts";
import { dialSocket, dialStream } from "./remote.ts";

const unique = () => crypto.randomUUID();
const main = (peer) => peer.documents.find(({ protocol, main }) => main && !protocol.includes("/"))?.value;
const texts = (peer) =>
  peer.documents
    .filter(({ key }) => key?.length === 3)
    .map(({ value }) => value)
    .sort((a, b) => a.seq - b.seq)
    .map(({ parts }) => parts.map(({ text }) => text).join(""));

const enqueue = (text, id = unique()) => [
  "run/enqueue",
  { runId: unique(), message: { id, role: "user", parts: [{ type: "text", text }] }, runAnchorMessageId: null },
];

async function command(peer, seq, method, params) {
  const seen = peer.answers.length;
  await peer.send({ cmd: [{ seq, protocol: peer.hello.protocols[0].name, method, params: [params] }] });
  const verdict = () =>
    peer.answers.slice(seen).find((answer) => answer.seq === seq && answer.type && answer.type !== "applied");
  await expect.poll(verdict).toBeDefined();
  return verdict();
}

const AFTER_A_CRASH = { timeout: 90_000 };

function redial(dial, ...target) {
  const greeted = () =>
    dial(...target).then(
      (peer) => peer.hello && peer,
      () => undefined,
    );
  return vi.waitUntil(greeted, AFTER_A_CRASH);
}

const overNetwork = (dial) => (home, threadId, clientId, headers) =>
  dial(threadId === null ? home.url : `${home.url}/${encodeURIComponent(threadId)}`, clientId, headers);

export const NETWORK = { WebSocket: overNetwork(dialSocket), SSE: overNetwork(dialStream) };

/** What every home of the thread host must do. `start({model})` gives `{token, restart, dispose}`; a restart is a crash. */
export function conformance(start, transports) {
  let model;
  let home;
  beforeAll(async () => {
    model = await startModelServer();
    home = await start({ model });
  });
  afterAll(async () => {
    await home?.dispose();
    await model.stop();
  });

  const dialWith =
    (dial) =>
    (threadId, { clientId = unique(), token = home.token, offer, wire } = {}) =>
      dial(home, threadId, clientId, {
        ...offerHeaders([offer ?? (threadId === null ? LIST_PROTOCOL : THREAD_PROTOCOL)], wire),
        Authorization: `Bearer ${token}`,
      });
  const rowOf = (list, id) => main(list).threads.find((row) => row.id === id);

  describe.each(Object.entries(transports))("over %s", (_, transport) => {
    const dial = dialWith(transport);

    test("refuses a wrong token, for a thread and for the list", async () => {
      for (const target of [unique(), null]) {
        expect((await dial(target, { token: "wrong" })).packets).toMatchObject([{ fin: { reason: "unauthorized" } }]);
      }
    });

    test("speaks both dates, and tells a thread from the list by negotiation", async () => {
      const old = { version: "2026-09-13" };
      const lanes = async (options) => (await dial(unique(), options)).hello.protocols.map(({ name }) => name);
      expect(await lanes()).toEqual(["harness-sdk", "harness-sdk/interest"]);
      expect(await lanes({ offer: { name: "harness-sdk", ...old }, wire: old })).toContain("harness-sdk/context");
      expect((await dial(unique(), { offer: LIST_PROTOCOL })).fin).toMatchObject({ code: "unsupported-protocol" });
    });

    test("streams a reply to every attach as appends, and lists the thread", async () => {
      const id = `a/b, ü ${unique()}`;
      const [list, sender, watcher] = [await dial(null), await dial(id), await dial(id)];
      const turn = model.next();
      expect(await command(sender, 1, ...enqueue("Hello"))).toMatchObject({ type: "result" });
      (await turn).text("Hi 😀");
      await expect.poll(() => texts(watcher)).toEqual(["Hello", "Hi 😀"]);
      await expect.poll(() => rowOf(list, id)).toMatchObject({ title: "Hello", activity: "running" });
      (await turn).text(" there").finish();
      await expect.poll(() => main(watcher).status).toBe("ready");
      await expect.poll(() => texts(sender)).toEqual(["Hello", "Hi 😀 there"]);
      expect(watcher.packets.flatMap(({ ops = [] }) => ops)).toContainEqual(
        expect.objectContaining({ op: "add", path: ["parts", 0, "text", 4], value: " there" }),
      );
      await expect.poll(() => rowOf(list, id).activity).toBeUndefined();
    });

    test("runs a resent command once, and refuses a gap", async () => {
      const [id, clientId, text] = [unique(), unique(), unique()];
      const first = await dial(id, { clientId });
      await command(first, 1, ...enqueue(text));
      first.connection.close();
      const second = await dial(id, { clientId });
      expect(second.hello.protocols[0].seq).toBe(1);
      expect(await command(second, 1, ...enqueue(text))).toMatchObject({ type: "result" });
      await second.send({ cmd: [{ seq: 3, protocol: "harness-sdk", method: "run/continue", params: [{}] }] });
      await expect.poll(() => second.packets.findLast(({ syn }) => syn).syn.version).toBeUndefined();
      await expect.poll(() => texts(second)).toEqual([text, `Reply to ${text}`]);
      expect(model.prompts().filter((prompt) => prompt === text)).toHaveLength(1);
    });

    test("finishes a run that nobody watches", async () => {
      const id = unique();
      const [list, sender, turn] = [await dial(null), await dial(id), model.next()];
      await command(sender, 1, ...enqueue("Go"));
      await expect.poll(() => rowOf(list, id)?.activity).toBe("running");
      sender.connection.close();
      (await turn).text("Done alone").finish();
      await expect.poll(() => rowOf(list, id).activity).toBeUndefined();
      expect(texts(await dial(id))).toEqual(["Go", "Done alone"]);
    });

    test("a malformed frame ends its attach and no other", async () => {
      const id = unique();
      const [bad, good] = [await dial(id), await dial(id)];
      await bad.send({ cmd: [] });
      await expect.poll(() => bad.fin?.reason).toBe("protocol-error");
      expect(await command(good, 1, "run/continue", {})).toMatchObject({ type: "rejected" });
    });

    test("renames, archives and deletes through the list", async () => {
      const threadId = unique();
      const [list, thread] = [await dial(null), await dial(threadId)];
      await command(list, 1, "thread/create", { threadId });
      await command(thread, 1, ...enqueue("Secret"));
      await expect.poll(() => texts(thread)).toEqual(["Secret", "Reply to Secret"]);
      await expect.poll(() => main(thread).status).toBe("ready");
      await expect.poll(() => rowOf(list, threadId)).toSatisfy(({ title, activity }) => title && !activity);
      await command(list, 2, "thread/rename", { threadId, title: "Plans" });
      await command(list, 3, "thread/archive", { threadId });
      expect(rowOf(list, threadId)).toMatchObject({ title: "Plans", status: "archived" });
      expect(await command(list, 4, "thread/delete", { threadId })).toMatchObject({ type: "result" });
      expect(rowOf(list, threadId)).toBeUndefined();
      await expect.poll(() => thread.fin?.reason).toBe("gone");
      expect(texts(await dial(threadId))).toEqual([]);
    });
  });

  test("a message at the product's limits is queued, run and read back whole", async () => {
    const dial = dialWith(Object.values(transports)[0]);
    const [id, firstId] = [unique(), unique()];
    const [sender, turn] = [await dial(id), model.next()];
    await command(sender, 1, ...enqueue("First", firstId));
    const [method, params] = enqueue("😀".repeat(LIMITS.messageChars / 2));
    const url = `data:image/png;base64,${randomBytes(LIMITS.attachmentBytes).toString("base64")}`;
    params.message.parts.unshift({ type: "file", mediaType: "image/png", url });
    expect(await command(sender, 2, method, { ...params, runAnchorMessageId: firstId })).toMatchObject({
      type: "result",
    });
    sender.connection.close();
    const list = await dial(null);
    await expect.poll(() => rowOf(list, id)?.activity).toBe("running");
    (await turn).text("Done").finish();
    await expect.poll(() => rowOf(list, id).activity).not.toBe("running");

    await home.restart();
    const { parts } = (await redial(dial, id)).documents.find(({ value }) => value.id === params.message.id).value;
    // Compared here, so that a failure does not print megabytes.
    expect([parts[0].url === url, parts[1].text === params.message.parts[1].text]).toEqual([true, true]);
  });

  test("after a crash it keeps the watermark, the message and the queue, and runs nothing twice", async () => {
    const dial = dialWith(Object.values(transports)[0]);
    const [id, clientId, text, messageId] = [unique(), unique(), unique(), unique()];
    const [list, before, turn] = [await dial(null), await dial(id, { clientId }), model.next()];
    await command(before, 1, ...enqueue(text, messageId));
    await turn;
    const [method, queued] = enqueue("Later");
    await command(before, 2, method, { ...queued, runAnchorMessageId: messageId });
    expect(await command(before, 3, "no/such-method", {})).toMatchObject({ code: "unknown-command" });
    await expect.poll(() => rowOf(list, id)).toBeDefined();

    await home.restart();
    const relisted = await redial(dial, null);
    await expect.poll(() => rowOf(relisted, id), AFTER_A_CRASH).toMatchObject({ title: text, activity: "error" });
    const after = await redial(dial, id, { clientId });
    expect(after.hello.protocols[0].seq).toBe(3);
    expect(texts(after)[0]).toBe(text);
    expect(main(after).runs).toMatchObject([{ status: "error", queue: [{ id: queued.message.id }] }]);
    expect(await command(after, 1, ...enqueue(text))).toMatchObject({ type: "expired" });
    expect(model.prompts().filter((prompt) => prompt === text)).toHaveLength(1);
  });
}
