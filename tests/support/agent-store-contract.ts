import { describe, expect, it } from "vitest";
import type { AgentStore } from "../../lib/agent/store.ts";
import type { Message } from "../../lib/model/message.ts";

const message = (seq: number, text = `text ${seq}`): Message => ({
  id: `m${seq}`,
  parentId: seq > 1 ? `m${seq - 1}` : null,
  seq,
  role: "user",
  parts: [{ type: "text", text }],
});
const record = (headSeq: number) => ({ headSeq, settings: { model: "small" } });
const listed = (id: string, title = id) => ({ id, title, archived: false, updatedAt: 1 });
const chunk = (text: string) => ({ part: 0, type: "text" as const, text });
const fork = (...seqs: number[]) => ({ parentSeq: 0, children: seqs.map((seq) => ({ seq, id: `m${seq}` })) });

/** What every `AgentStore` must do. `open` gives an empty one. */
export function describeAgentStore(name: string, open: () => AgentStore | Promise<AgentStore>) {
  describe(`${name} as the thread host's store`, () => {
    it("starts empty", async () => {
      const store = await open();
      expect(await store.list()).toEqual([]);
      expect(await store.load("a")).toBeUndefined();
      expect(await store.messages("a", 1, 9)).toEqual([]);
      expect(await store.seqOf("a", "m1")).toBeUndefined();
      expect(await store.watermark("a", "c")).toBe(0);
    });

    it("reads ranges of one thread's messages in numeric order, and finds them by id", async () => {
      const store = await open();
      const messages = Array.from({ length: 12 }, (_, index) => message(index + 1));
      await store.commit({ thread: { id: "a", record: record(12), messages } });
      await store.commit({ thread: { id: "a/b", record: record(1), messages: [{ ...message(1), id: "m11" }] } });
      expect(await store.messages("a", 9, 11)).toEqual(messages.slice(8, 11));
      expect([await store.seqOf("a", "m11"), await store.seqOf("a/b", "m11")]).toEqual([11, 1]);
      expect(await store.seqOf("a/b", "m2")).toBeUndefined();
    });

    it("replaces what a commit names and keeps the rest", async () => {
      const store = await open();
      await store.commit({
        thread: { id: "a", listed: listed("a"), record: record(1), messages: [message(1)], forks: [fork(1, 2)] },
      });
      await store.commit({ thread: { id: "a", listed: listed("a", "renamed") } });
      await store.commit({ thread: { id: "a", messages: [message(1, "changed 😀")], forks: [fork(1, 2, 3)] } });
      expect(await store.list()).toEqual([listed("a", "renamed")]);
      expect(await store.load("a")).toEqual({ record: record(1), forks: [fork(1, 2, 3)], chunks: [] });
      expect(await store.messages("a", 1, 1)).toEqual([message(1, "changed 😀")]);
    });

    it("lists a thread that has no record yet, and loads one that is not listed", async () => {
      const store = await open();
      await store.commit({ thread: { id: "a", listed: listed("a") } });
      await store.commit({ thread: { id: "b", record: record(0) } });
      expect(await store.list()).toEqual([listed("a")]);
      expect(await store.load("a")).toBeUndefined();
      expect((await store.load("b"))?.record).toEqual(record(0));
    });

    it("keeps chunks in the order committed, until a message of their thread is written", async () => {
      const store = await open();
      const texts = Array.from({ length: 12 }, (_, index) => `${index}`);
      for (const id of ["a", "b"]) await store.commit({ thread: { id, record: record(1), messages: [message(1)] } });
      await Promise.all(texts.map((text) => store.commit({ thread: { id: "a", chunks: [chunk(text)] } })));
      await store.commit({ thread: { id: "a", record: record(1) } });
      await store.commit({ thread: { id: "b", messages: [message(1)] } });
      expect((await store.load("a"))?.chunks).toEqual(texts.map(chunk));
      await store.commit({ thread: { id: "a", messages: [message(1)], chunks: [chunk("x"), chunk("y")] } });
      expect((await store.load("a"))?.chunks).toEqual([chunk("x"), chunk("y")]);
    });

    it("keeps a watermark for each thread and client, and for the list", async () => {
      const store = await open();
      const mark = (threadId: string | null, clientId: string, seq: number) => ({ threadId, clientId, seq });
      await store.commit({
        watermarks: [mark("a", "c", 1), mark("a", "d", 2), mark("null", "c", 3), mark(null, "c", 4)],
      });
      await store.commit({ watermarks: [mark("a", "c", 5)] });
      const read = [store.watermark("a", "c"), store.watermark("a", "d"), store.watermark("null", "c")];
      expect(await Promise.all([...read, store.watermark(null, "c")])).toEqual([5, 2, 3, 4]);
    });

    it("removes all of one thread but its watermarks", async () => {
      const store = await open();
      for (const id of ["a", "b"]) {
        await store.commit({
          thread: {
            id,
            listed: listed(id),
            record: record(1),
            messages: [message(1)],
            forks: [fork(1)],
            chunks: [chunk("x")],
          },
          watermarks: [{ threadId: id, clientId: "c", seq: 7 }],
        });
      }
      await store.commit({ remove: "a" });
      expect(await store.list()).toEqual([listed("b")]);
      expect(await store.load("a")).toBeUndefined();
      expect(await store.seqOf("a", "m1")).toBeUndefined();
      expect(await store.messages("b", 1, 1)).toHaveLength(1);
      expect(await store.watermark("a", "c")).toBe(7);
      await store.commit({ thread: { id: "a", record: record(0) } });
      expect(await store.load("a")).toEqual({ record: record(0), forks: [], chunks: [] });
    });

    it("writes none of a commit that fails, and takes the next", async () => {
      const store = await open();
      const twice = [message(1), { ...message(2), id: "m1" }];
      const watermarks = [{ threadId: "a", clientId: "c", seq: 1 }];
      const thread = { id: "a", listed: listed("a"), record: record(2) };
      await expect(store.commit({ thread: { ...thread, messages: twice }, watermarks })).rejects.toThrow();
      expect([await store.list(), await store.load("a"), await store.watermark("a", "c")]).toEqual([[], undefined, 0]);
      await store.commit({ thread, watermarks });
      expect(await store.watermark("a", "c")).toBe(1);
    });
  });
}
