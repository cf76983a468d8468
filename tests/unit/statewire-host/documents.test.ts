import * as fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { HostDocument } from "../../../lib/statewire/host/document.ts";
import { ANY, readFilter } from "../../../lib/statewire/host/filter.ts";
import { drain } from "../../support/fake-runtime.ts";
import { attach, counterHost } from "./peer.ts";

describe("documents", () => {
  test("appends made in one turn leave as one op", async () => {
    const { host, document } = counterHost();
    const peer = await attach(host);
    document.append(["text"], "😀");
    document.draft.text += "a";
    document.set({ ...document.value, text: "😀ab" });
    await drain();
    expect(peer.socket.sent[1]).toBe('{"ops":[{"op":"add","path":["text",0],"value":"😀ab"}]}');
  });

  test("a surrogate pair split between appends arrives whole, and no half is ever sent", async () => {
    const { host, document } = counterHost();
    const peer = await attach(host);
    for (const suffix of ["a\ud83d", "\ude00", "b"]) {
      document.append(["text"], suffix);
      await drain();
    }
    expect(peer.state.text).toBe("a😀b");
    expect(peer.socket.sent.join()).not.toMatch(/\\ud/);
  });

  test("an attach cannot have two documents of one name, and finds its own by name", async () => {
    const service = { attach: vi.fn() };
    const peer = await attach(counterHost({}, service).host);
    const [own] = service.attach.mock.lastCall;
    const note = own.mount({ protocol: "default", key: ["a"], value: new Date(0) });
    expect(() => own.mount({ protocol: "default", key: ["a"], value: 2 })).toThrow("already has");
    expect(own.document("default", ["a"])).toBe(note);
    await drain();
    expect(peer.documents).toMatchObject([{ value: new Date(0) }]);
    own.unmount("default", ["a"]);
    await drain();
    expect(peer.documents).toEqual([]);
  });

  test("a change made by a hook in the middle of a flush is applied once", async () => {
    const attaches = [];
    const note = new HostDocument({ protocol: "default", key: ["note"], value: { text: "" } });
    const filter = (_protocol, _key, { caller }) => (caller.clientId === "doomed" ? undefined : null);
    const detach = () => note.append(["text"], "left");
    const { host } = counterHost({}, { attach: (attach) => void attaches.push(attach), filter, detach });
    const [first, , last] = [await attach(host, "a"), await attach(host, "doomed"), await attach(host, "b")];
    for (const each of attaches) each.include(note);
    await drain();
    expect([first, last].map(({ documents }) => documents[0].value.text)).toEqual(["left", "left"]);
  });

  test("under any mix of changes, mounts and flushes, attaches on two hosts hold just what they include", async () => {
    const step = fc.tuple(fc.nat(7), fc.nat(2), fc.nat(2));
    const property = fc.asyncProperty(fc.array(step, { maxLength: 40, size: "max" }), async (steps) => {
      const documents = [0, 1, 2].map(
        (n) => new HostDocument({ protocol: "default", key: [`${n}`], value: { text: "", list: [], n } }),
      );
      const attaches = [];
      const hosts = [0, 1].map(() => counterHost({}, { attach: (attach) => void attaches.push(attach) }).host);
      const peers = [await attach(hosts[0], "a"), await attach(hosts[0], "b"), await attach(hosts[1], "c")];
      for (const [kind, which, who] of steps) {
        const document = documents[which];
        const pending = [
          () => attaches[who].include(document),
          () => attaches[who].include(document),
          () => attaches[who].exclude(document),
          () => document.append(["text"], "😀"),
          () => document.draft.list.push("s"),
          () =>
            document.set({ ...document.value, text: `${document.value.text}x`, list: document.value.list.slice(1) }),
          () => document.draft.n++,
          drain,
        ][kind]();
        if (pending instanceof Promise) await pending;
      }
      await drain();
      peers.forEach((peer, who) => {
        const expected = documents
          .filter(({ key }) => attaches[who].document("default", key))
          .map(({ value }) => value);
        expect(peer.documents.sort((a, b) => a.key[0] - b.key[0]).map(({ value }) => value)).toEqual(expected);
      });
    });
    await fc.assert(property, { seed: 3, numRuns: 150 });
  });
});

describe("read filters", () => {
  const keep = () => "keep";

  test("readFilter validates and freezes", () => {
    const build =
      (...paths) =>
      () =>
        readFilter(paths.map((path) => ({ path, rule: keep })));
    for (const bad of [build([""]), build([0]), build(["a", ANY], [ANY, "b"]), () => readFilter([{ path: ["a"] }])]) {
      expect(bad).toThrow(TypeError);
    }
    expect(Object.isFrozen(build(["a"], ["a", ANY], ["b"])().entries[0].path)).toBe(true);
    expect(ANY).toBe(Symbol.for("statewire.any"));
  });

  async function filtered(rule) {
    const filter = readFilter([
      { path: ["rows", ANY], rule },
      { path: ["me"], rule: () => ({ pick: ["name"] }) },
    ]);
    const decider = vi.fn((_protocol, _key, { caller }) => (caller.clientId === "admin" ? null : filter));
    const { host, document } = counterHost({}, { filter: decider });
    document.set({
      me: { name: "n", key: "secret" },
      rows: [
        { text: "a", note: "secret" },
        { text: "secret", hidden: true },
      ],
    });
    return {
      document,
      decider,
      peers: [await attach(host, "a"), await attach(host, "b"), await attach(host, "admin")],
    };
  }
  const rowRule = (row) => (row.hidden ? null : { omit: ["note"] });

  test("hide parts of the snapshot and of every later op, and follow the state", async () => {
    const {
      document,
      decider,
      peers: [guest, , admin],
    } = await filtered(rowRule);
    expect(decider.mock.calls[0].slice(0, 2)).toEqual(["default", null]);
    document.append(["rows", 0, "note"], "secret");
    document.append(["rows", 0, "text"], "b");
    document.draft.rows.push({ text: "secret" });
    document.draft.rows[2].hidden = true;
    await drain();
    expect(guest.state).toEqual({ me: { name: "n" }, rows: [{ text: "ab" }, null, null] });
    expect(guest.socket.sent.join()).not.toContain("secret");
    delete document.draft.rows[1].hidden;
    await drain();
    expect(guest.packets.at(-1).ops).toEqual([{ op: "replace", doc: 0, path: ["rows", 1], value: { text: "secret" } }]);
    expect(admin.state).toEqual(document.value);
  });

  test("run once a flush for all who share them, on changed nodes only", async () => {
    const rule = vi.fn(rowRule);
    const { document } = await filtered(rule);
    expect(rule).toHaveBeenCalledTimes(2);
    document.draft.rows[0].text = "x";
    document.draft.rows[0].text = "y";
    await drain();
    expect(rule).toHaveBeenCalledTimes(3);
  });

  test("a rule that fails ends the filtered attaches alone", async () => {
    const { document, peers } = await filtered((row) => (row.broken ? "nonsense" : null));
    document.draft.rows[0].broken = true;
    await drain();
    expect(peers.map(({ fin }) => fin?.code)).toEqual(["filter-failed", "filter-failed", undefined]);
  });

  test.each([
    ["throws", () => JSON.parse("")],
    ["returns nothing", () => {}],
    ["returns a filter of its own making", () => ({ entries: [] })],
  ])("a decider that %s sends no state", async (_, filter) => {
    expect((await attach(counterHost({}, { filter }).host)).packets).toEqual([
      { fin: { reason: "error", code: "filter-failed" } },
    ]);
  });
});
