import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { systemRuntime as runtime } from "../../lib/io/runtime.ts";
import { webSocketDial } from "../../lib/io/socket.ts";
import { INTENT_LANE } from "../../lib/model/intent.ts";
import { textOf } from "../../lib/model/message.ts";
import { memoryStorage } from "../../lib/outbox/memory.ts";
import { Outbox } from "../../lib/outbox/outbox.ts";
import { statewireDriver } from "../../lib/worker/backends/statewire/driver.ts";
import { startModelServer } from "./model-server.ts";

const realDial = webSocketDial((url, protocols) => new WebSocket(url, protocols));

function testSignal() {
  const life = new AbortController();
  onTestFinished(() => life.abort());
  return life.signal;
}

export const probe = (address, token, dial = realDial) =>
  statewireDriver({ runtime, dial, fetch }).probe({ kind: "statewire", name: "", address, token }, testSignal());

/** The Statewire backend with one open thread. While `deaf` is set it hears nothing, as on a half-open socket. */
export async function openBackend({ url, token }, { id = crypto.randomUUID(), files = {} } = {}) {
  const signal = testSignal();
  const dial = (url, protocols, events) =>
    realDial(url, protocols, { ...events, message: (text) => thread.deaf || events.message(text) });
  const backend = statewireDriver({ runtime, dial, fetch }).connect({ address: url, token }, signal);
  const outbox = await Outbox.open(memoryStorage(), runtime);
  const link = backend.open({ id, outbox, attachment: async (id) => files[id] }, signal);
  const head = link.window({ ns: "main", before: 200 }, signal);
  const offer = (method, params, id = crypto.randomUUID()) =>
    outbox.enqueue({ id, protocol: INTENT_LANE, command: { method, params: [params] } });
  const messageOf = (text, parts = []) => ({
    id: crypto.randomUUID(),
    role: "user",
    parts: [...parts, { type: "text", text }],
  });
  const thread = {
    ...{ id, signal, backend, outbox, link, offer, messageOf },
    deaf: false,
    run: () => link.state.get()?.runs[0],
    messages: () => head.content.get()?.messages ?? [],
    texts: () => thread.messages().map(textOf),
    asked: () => thread.messages().flatMap((message) => (message.role === "user" ? [textOf(message)] : [])),
    send(text, { parts, ...params } = {}) {
      const message = messageOf(text, parts);
      return offer("run/send", { runId: "as-seen", message, ...params }, message.id);
    },
    rests: () => expect.poll(() => [outbox.entries, link.state.get()?.status]).toEqual([[], "ready"]),
  };
  return thread;
}

/** What the worker relies on, whoever wrote the host. `start({ model })` starts one. */
export function describeBackend(name, start, more = () => {}) {
  describe(`the Statewire backend on ${name}`, () => {
    const peers = {};
    beforeAll(async () => {
      peers.model = await startModelServer();
      peers.host = await start({ model: peers.model });
    });
    afterAll(() => Promise.all([peers.host?.dispose(), peers.model.stop()]));

    async function midReply() {
      const thread = await openBackend(peers.host);
      const next = peers.model.next();
      await thread.send("first");
      const turn = (await next).text("So far");
      await expect.poll(thread.texts).toEqual(["first", "So far"]);
      return { thread, turn };
    }

    test.each(["", "/threads", "/threads/ws", "/Threads/STREAM"])(
      "finds the list from the root with %j",
      async (path) => {
        expect(await probe(peers.host.root + path, peers.host.token)).toEqual({ address: peers.host.url });
      },
    );

    test("names a refused token", async () => {
      await expect(probe(peers.host.url, "wrong")).rejects.toMatchObject({ problem: { code: "token-refused" } });
    });

    test("chats over HTTP where sockets do not get through", async () => {
      const blocked = (_url, _protocols, events) => realDial(`ws://127.0.0.1:${peers.model.port}`, [], events);
      const { address } = await probe(peers.host.url, peers.host.token, blocked);
      expect(address).toBe(`${peers.host.url}/stream`);
      const thread = await openBackend({ url: address, token: peers.host.token });
      await thread.send("hello");
      await expect.poll(thread.texts).toEqual(["hello", "Reply to hello"]);
    });

    test("takes an address that is one thread", async () => {
      const host = { url: `${peers.host.url}/only`, token: peers.host.token };
      const thread = await openBackend(host, { id: "." });
      const list = thread.backend.list(thread.signal);
      await expect.poll(list.threads.get).toMatchObject({ single: true, rows: [{ id: "." }] });
      await thread.send("hello");
      await expect.poll((await openBackend(peers.host, { id: "only" })).texts).toEqual(["hello", "Reply to hello"]);
    });

    test("keeps the order of more messages than the host will queue", async () => {
      const { thread, turn } = await midReply();
      const texts = Array.from({ length: 53 }, (_, index) => `number ${index}`);
      await Promise.all(texts.map((text) => thread.send(text)));
      await expect.poll(() => thread.run().queue.length).toBe(50);
      turn.finish();
      await thread.rests();
      expect(thread.asked()).toEqual(["first", ...texts]);
    });

    test("runs a message once when its answer is lost", async () => {
      const thread = await openBackend(peers.host);
      await thread.rests();
      thread.deaf = true;
      const next = peers.model.next();
      await thread.send("only once");
      (await next).text("Done").finish();
      thread.deaf = false;
      thread.link.reconnect();
      await thread.rests();
      await expect.poll(thread.texts).toEqual(["only once", "Done"]);
    });

    test("interrupts a run to send", async () => {
      const { thread, turn } = await midReply();
      await thread.send("urgent", { behavior: "preempt" });
      // Upstream's agent looks for a stop only between chunks.
      await expect.poll(() => thread.run()?.stopping ?? thread.asked()[1]).toBeDefined();
      turn.text("");
      turn.finish();
      await thread.rests();
      expect(thread.texts()).toEqual(["first", "So far", "urgent", "Reply to urgent"]);
    });

    test("never stops a later run than the one that the user saw", async () => {
      const { thread, turn } = await midReply();
      const seen = thread.run();
      const next = peers.model.next();
      await thread.send("second");
      await expect.poll(() => thread.run().queue.length).toBe(1);
      turn.finish();
      const second = (await next).text("Whole");
      await expect.poll(thread.texts).toContain("Whole");
      await thread.offer("run/stop", { runId: seen.runId, epoch: seen.epoch });
      expect(thread.outbox.entries).toEqual([]);
      second.text(" reply").finish();
      await thread.rests();
      expect(thread.texts().at(-1)).toBe("Whole reply");
    });

    test("reorders and takes back what is queued", async () => {
      const { thread, turn } = await midReply();
      const [a, b, c] = await Promise.all(["a", "b", "c"].map((text) => thread.send(text)));
      await thread.offer("run/send", { messageId: c, behavior: "queue", insertBefore: a });
      await thread.offer("run/dequeue", { messageId: b });
      await expect.poll(() => thread.run().queue.map(({ id }) => id)).toEqual([c, a]);
      turn.finish();
      await thread.rests();
      expect(thread.asked()).toEqual(["first", "c", "a"]);
    });

    test("shows an edit as a branch, and the old one in a window of its own", async () => {
      const thread = await openBackend(peers.host);
      const sourceId = await thread.send("old");
      await thread.rests();
      const message = thread.messageOf("new");
      await thread.offer("run/edit", { message, sourceId, runAnchorMessageId: null }, message.id);
      await expect.poll(thread.texts).toEqual(["new", "Reply to new"]);
      expect(thread.messages()[0].siblings).toEqual([sourceId, message.id]);
      const { content } = thread.link.window({ ns: "main", at: sourceId, before: 1, after: 5 }, thread.signal);
      await expect.poll(() => content.get()?.messages.map(textOf)).toEqual(["old", "Reply to old"]);
    });

    test("gives an empty window for an unknown anchor, and goes on working", async () => {
      const thread = await openBackend(peers.host);
      const { content } = thread.link.window({ ns: "main", at: "no-such-message", before: 5 }, thread.signal);
      await expect.poll(() => content.get()?.messages).toEqual([]);
      await thread.send("hello");
      await expect.poll(thread.texts).toEqual(["hello", "Reply to hello"]);
    });

    test("puts an attachment's bytes on the wire", async () => {
      const thread = await openBackend(peers.host, { files: { log: new Blob(["é"], { type: "text/plain" }) } });
      await thread.send("see", { parts: [{ type: "file", url: "attachment:log", mediaType: "text/plain" }] });
      await expect.poll(() => thread.messages()[0]?.parts[0].url).toBe("data:text/plain;base64,w6k=");
      await thread.rests();
    });

    test("holds a refused message with the cause, and sends the next", async () => {
      const thread = await openBackend(peers.host);
      await thread.send("", { message: { id: "empty", role: "user", parts: [] } });
      await thread.send("taken");
      await expect.poll(thread.texts).toEqual(["taken", "Reply to taken"]);
      expect(thread.outbox.entries).toMatchObject([
        { state: "held", localMeta: { problem: { code: "refused", detail: expect.any(String) } } },
      ]);
    });

    test("renames, archives and deletes in the host's list", async () => {
      const thread = await openBackend(peers.host);
      await thread.send("hello");
      await thread.rests();
      const list = thread.backend.list(thread.signal);
      const row = () => list.threads.get()?.rows.find(({ id }) => id === thread.id);
      await thread.link.actions.rename({ title: "Named" });
      await thread.link.actions.archive({ archived: true });
      await expect.poll(row).toMatchObject({ title: "Named", archived: true });
      await thread.link.actions.delete({});
      await expect.poll(row).toBeUndefined();
    });

    more(peers);
  });
}
