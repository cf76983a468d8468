import { describe, expect, it, vi } from "vitest";
import { Outbox } from "../../lib/outbox/outbox.ts";
import { FakeRuntime } from "./fake-runtime.ts";

const send = (id, fields = {}) => ({ id, protocol: "p", command: { method: "send", params: [id] }, ...fields });
const listed = (outbox) => outbox.entries.map(({ id, state }) => `${id} ${state}`);

/**
 * What every `SessionStorage` must do. `setUp` makes an empty place and returns `{ mount(key), breakNextWrite? }`,
 * where `mount` gives `{ storage, unmount }`.
 */
export function describeSessionStorage(name, { durable = true, shared = false }, setUp) {
  async function place() {
    const { mount, breakNextWrite } = await setUp();
    const runtime = new FakeRuntime();
    const open = async (key = "a") => {
      const { storage, unmount } = await mount(key);
      return { storage, unmount, outbox: await Outbox.open(storage, runtime) };
    };
    return { mount, open, breakNextWrite };
  }

  describe(`${name} as a session's storage`, () => {
    it("starts with no record", async () => {
      const { storage } = await (await place()).mount("a");
      await storage.ready;
      expect(storage.load()).toBeNull();
    });

    it("shows a save at once, and gives the whole record back after a remount", async () => {
      const { mount } = await place();
      const entry = (id, rank) => ({ id, method: "send", params: [{ text: "ü 漢 😀" }], ts: 5, rank });
      const record = {
        clientId: "client",
        lanes: {
          p: {
            nextSeq: 11,
            commands: [9, 10].map((seq) => ({ ...entry(`s${seq}`, 20 - seq), seq, wire: { method: "w", params: [] } })),
            outbox: [{ ...entry("z", 1.5), held: true, localMeta: { why: "x" } }, entry("a", 30)],
            outcomes: [{ id: "o", by: "other" }],
            inbox: [{ id: "i", method: "send", params: [], ts: 1, failure: { fate: "crashed", cause: "server" } }],
          },
          q: { nextSeq: 3, commands: [], outbox: [] },
        },
      };
      const first = await mount("a");
      await first.storage.ready;
      first.storage.save(record);
      expect(first.storage.load()).toEqual(record);
      await first.storage.flush?.();
      first.unmount();
      const { storage } = await mount("a");
      await storage.ready;
      expect(storage.load()).toEqual(record);
    });

    it("keeps the client id, the order and every verb's effect", async () => {
      const { open } = await place();
      const { outbox, unmount } = await open();
      for (const id of ["1", "2", "3", "4"]) await outbox.enqueue(send(id));
      await outbox.enqueue(send("0", { before: "3" }));
      await outbox.transact((draft) => ["1", "2"].map((id) => draft.stamp(id)));
      await Promise.all([outbox.settle("1"), outbox.hold("3"), outbox.remove("4")]);
      unmount();
      const again = (await open()).outbox;
      expect(listed(again)).toEqual(["2 sending", "0 queued", "3 held"]);
      expect([again.clientId, again.record.lanes.p.nextSeq]).toEqual([outbox.clientId, 3]);
      expect(again.entries.map((entry) => entry.durable)).toEqual([durable, durable, durable]);
    });

    it("keeps sessions apart", async () => {
      const { open } = await place();
      const [a, b] = [await open("a"), await open("a:b")];
      await Promise.all([a.outbox.enqueue(send("1")), b.outbox.enqueue(send("2"))]);
      a.unmount();
      expect(listed((await open("a")).outbox)).toEqual(["1 queued"]);
      expect(a.outbox.clientId).not.toBe(b.outbox.clientId);
    });

    if (durable) {
      it("changes nothing when a write fails, and takes the next", async () => {
        const { open, breakNextWrite } = await place();
        const { outbox, storage, unmount } = await open();
        await outbox.enqueue(send("1"));
        const before = storage.load();
        breakNextWrite();
        await expect(outbox.enqueue(send("2"))).rejects.toThrow();
        expect(storage.load()).toEqual(before);
        await outbox.enqueue(send("3"));
        unmount();
        expect(listed((await open()).outbox)).toEqual(["1 queued", "3 queued"]);
      });
    }

    if (!shared) return;

    it("gives sharers one client id, and loses none of their concurrent writes", async () => {
      const { open } = await place();
      const sharers = await Promise.all([open(), open(), open()]);
      const write = async ({ outbox }, name) => {
        for (let i = 0; i < 5; i++) await outbox.enqueue(send(`${name}.${i}`));
      };
      await Promise.all(sharers.map(write));
      await sharers[0].outbox.flush();
      expect(sharers[0].outbox.entries).toHaveLength(15);
      expect(new Set(sharers.map(({ outbox }) => outbox.clientId)).size).toBe(1);
    });

    it("tells a sharer of the others' writes, and not of its own", async () => {
      const { open } = await place();
      const [a, b, other] = [await open(), await open(), await open("other")];
      const heard = [a, b, other].map(({ storage }) => {
        const listener = vi.fn();
        return { listener, unsubscribe: storage.subscribe(listener) };
      });
      await a.outbox.enqueue(send("1"));
      for (const { unsubscribe } of heard) unsubscribe();
      await a.outbox.enqueue(send("2"));
      expect(heard.map(({ listener }) => listener.mock.calls.length)).toEqual([0, 1, 0]);
    });

    it("lets one sharer deliver at a time, without holding up writes", async () => {
      const { open } = await place();
      const [a, b] = [await open(), await open()];
      const log = [];
      await Promise.all([
        a.storage.notifyLock(async () => log.push(await b.outbox.enqueue(send("a")))),
        b.storage.notifyLock(async () => log.push("b")),
      ]);
      expect(log).toEqual(["a", "b"]);
    });

    it("tells when a sharer is gone, and not before", async () => {
      const { open } = await place();
      const [a, b] = [await open(), await open()];
      const gone = vi.fn();
      const watching = a.storage.owner.whenGone(b.storage.owner.id, new AbortController().signal).then(gone);
      await b.outbox.enqueue(send("1"));
      expect(gone).not.toHaveBeenCalled();
      b.unmount();
      await watching;
    });
  });
}
