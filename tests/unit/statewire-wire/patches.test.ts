import * as fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { diff, share } from "../../../lib/statewire/wire/diff.ts";
import { applyDocumentOps } from "../../../lib/statewire/wire/documents.ts";
import { produce } from "../../../lib/statewire/wire/draft.ts";
import { applyOps } from "../../../lib/statewire/wire/ops.ts";
import { ProtocolError } from "../../../lib/statewire/wire/protocol-error.ts";

const SEEDED = { seed: 7, numRuns: 1500 };
const text = fc.string({ unit: fc.constantFrom("a", "b", "😀"), maxLength: 4 });
const key = fc.constantFrom("a", "b", "constructor", "toString");
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, fc.nat(2), fc.constant(null)),
    fc.array(tie("json"), { maxLength: 4 }),
    fc.array(fc.record({ id: fc.constantFrom(..."uvwxyz"), a: tie("json") }), { maxLength: 6 }),
    fc.dictionary(key, tie("json"), { noNullPrototype: true }),
  ),
}));
const same = (a, b) => void expect(JSON.stringify(a, sorted)).toBe(JSON.stringify(b, sorted));
const sorted = (_, value) =>
  value && typeof value === "object" && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

function frozen(value) {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

describe("applyOps", () => {
  test("counts string positions in code points", () => {
    const add = (position) => applyOps({ text: "a😀c" }, [{ op: "add", path: ["text", position], value: "b" }]).text;
    expect([0, 2, 3].map(add)).toEqual(["ba😀c", "a😀bc", "a😀cb"]);
    expect(() => add(4)).toThrow(ProtocolError);
  });

  test("shares what it does not touch", () => {
    const before = frozen({ rows: [{ n: 1 }, { n: 2 }], other: {} });
    const after = applyOps(before, [{ op: "replace", path: ["rows", 1, "n"], value: 3 }]);
    expect([after.rows[1].n, after.rows[0] === before.rows[0], after.other === before.other]).toEqual([3, true, true]);
  });

  test.each([
    ["add", ["new"]],
    ["add", []],
    ["add", ["list", 2]],
    ["remove", []],
    ["remove", ["missing"]],
    ["remove", ["toString"]],
    ["remove", ["text", 0]],
    ["replace", ["text", 0]],
    ["replace", ["list", 1]],
    ["replace", ["list", "0"]],
    ["replace", ["list", "length"]],
    ["replace", [0]],
    ["replace", ["missing", "a"]],
    ["replace", ["__proto__", "a"]],
    ["replace", ["constructor", "prototype", "a"]],
  ])("refuses %s at %j", (op, path) => {
    expect(() => applyOps({ list: [1], text: "a" }, [{ op, path, value: "x" }])).toThrow(ProtocolError);
  });

  test("any ops either apply or are a protocol error, and change nothing that was given", () => {
    const path = fc.array(fc.oneof(key, fc.nat(3), fc.constantFrom("__proto__", "prototype", "length")), {
      maxLength: 3,
    });
    const op = fc.record({ op: fc.constantFrom("add", "replace", "remove"), path, value: json });
    const property = fc.property(json, fc.array(op, { maxLength: 4 }), (value, ops) => {
      try {
        applyOps(frozen(value), frozen(ops));
      } catch (error) {
        expect(error).toBeInstanceOf(ProtocolError);
      }
    });
    fc.assert(property, SEEDED);
    expect([Object.keys(Object.prototype), Object.keys(Array.prototype)]).toEqual([[], []]);
  });

  test("applying and diffing appends to a long string scans only what was appended", () => {
    const long = "😀".repeat(300_000);
    let value = applyOps({ text: long }, [{ op: "add", path: ["text", 300_000], value: "a" }]);
    diff({ text: long }, value);
    let scanned = 0;
    for (const method of ["match", "slice"]) {
      const original = String.prototype[method];
      vi.spyOn(String.prototype, method).mockImplementation(function (...args) {
        scanned += this.length;
        return original.apply(this, args);
      });
    }
    onTestFinished(() => void vi.restoreAllMocks());
    const ops = [];
    for (let position = 300_001; position < 300_201; position += 2) {
      const next = applyOps(
        value,
        [position, position + 1].map((at) => ({ op: "add", path: ["text", at], value: "😀" })),
      );
      ops.push(...diff(value, next));
      value = next;
    }
    vi.restoreAllMocks();
    expect(ops.at(-1)).toEqual({ op: "add", path: ["text", 300_199], value: "😀😀" });
    expect(scanned).toBeLessThan(10_000);
  });
});

describe("the document table", () => {
  const mount = (doc, fields) => ({ op: "mount", doc, protocol: "p", main: false, value: 0, ...fields });
  const table = applyDocumentOps(new Map(), [mount(0, { main: true, key: ["a"] })]);

  test.each([
    ["a taken number", mount(0, { key: ["b"] })],
    ["a taken key", mount(1, { key: ["a"] })],
    ["a second main", mount(1, { main: true })],
    ["an unmounted document", { op: "unmount", doc: 1 }],
  ])("refuses %s", (_, op) => {
    expect(() => applyDocumentOps(table, [op])).toThrow(ProtocolError);
  });

  test("frees the names of what it unmounts", () => {
    const ops = [mount(1), { op: "unmount", doc: 0 }, mount(2, { main: true, key: ["a"] })];
    expect([...applyDocumentOps(table, ops).keys()]).toEqual([1, 2]);
  });
});

describe("diff", () => {
  test("its ops turn any value into any other", () => {
    fc.assert(
      fc.property(json, json, (before, after) => same(applyOps(frozen(before), diff(before, frozen(after))), after)),
      { ...SEEDED, numRuns: 5000 },
    );
  });

  const rows = Array.from({ length: 5000 }, (_, index) => ({ id: `r${index}`, n: index }));

  test("a row that moves to the top, and a window that slides, cost two ops", () => {
    expect(diff(rows, [{ ...rows[4000], n: -1 }, ...rows.toSpliced(4000, 1)])).toEqual([
      { op: "remove", path: [4000] },
      { op: "add", path: [0], value: { id: "r4000", n: -1 } },
    ]);
    expect(diff(rows.slice(0, 50), structuredClone(rows.slice(1, 51)))).toEqual([
      { op: "remove", path: [0] },
      { op: "add", path: [49], value: rows[50] },
    ]);
  });

  test("growth is an append, unless it completes a surrogate pair", () => {
    expect(diff({ t: "😀" }, { t: "😀!" })).toEqual([{ op: "add", path: ["t", 1], value: "!" }]);
    expect(diff({ t: "a\ud83d" }, { t: "a😀" })).toEqual([{ op: "replace", path: ["t"], value: "a😀" }]);
  });

  test("equal dates and keys set to undefined are no change", () => {
    expect(diff({ at: new Date(5), a: undefined }, { at: new Date(5), b: undefined })).toEqual([]);
  });

  test("share keeps the identity of equal parts, in moved rows too", () => {
    const before = { rows: rows.slice(0, 3), note: { a: 1 } };
    expect(share(before, structuredClone(before))).toBe(before);
    const after = share(before, structuredClone({ rows: before.rows.toReversed(), note: { a: 2 } }));
    expect(after.rows.map((row) => before.rows.indexOf(row))).toEqual([2, 1, 0]);
    expect(after.note).toEqual({ a: 2 });
  });
});

describe("a draft", () => {
  const index = fc.integer({ min: -3, max: 5 });
  const row = () => ({ n: 9 });
  const step = fc.oneof(
    fc.constantFrom(
      (list) => list.push(row(), row()),
      (list) => list.unshift(row()),
      (list) => list.pop(),
      (list) => list.shift(),
      (list) => void list.reverse(),
      (list) => void list.sort((a, b) => a.n - b.n),
      (list) => list.splice(1),
      (list) => list.splice(),
      (list) => list.filter(({ n }) => n > 1).length,
      (list) => JSON.stringify(list),
      (list) => (list.length = Math.min(list.length, 2)),
      (list) => list[0] && list[0].n++,
    ),
    fc.tuple(index, index).map(
      ([start, count]) =>
        (list) =>
          list.splice(start, count, row()),
    ),
  );

  test("behaves as the plain array does, and its ops replay", () => {
    const property = fc.property(fc.array(step, { maxLength: 8 }), (steps) => {
      const start = frozen({ list: [{ n: 3 }, { n: 1 }, { n: 2 }] });
      const plain = structuredClone(start);
      const { state, ops } = produce(start, (draft) => {
        for (const step of steps) same(step(draft.list), step(plain.list));
      });
      same(state, plain);
      same(applyOps(start, ops), plain);
    });
    fc.assert(property, SEEDED);
  });

  test("a row held across changes to its array still writes to that row, and to nothing once removed", () => {
    const { state } = produce({ list: [{ n: 0 }, { n: 1 }] }, ({ list }) => {
      const [first, second] = list;
      list.unshift({ n: -1 });
      second.n = 10;
      list.splice(1, 1);
      first.n = 99;
      second.n++;
    });
    expect(state).toEqual({ list: [{ n: -1 }, { n: 11 }] });
  });

  test("copies what it is given, and lets nothing reach a prototype", () => {
    const given = { n: 1 };
    const { state } = produce({}, (draft) => {
      draft.a = given;
      given.n = 2;
      expect(() => Reflect.set(draft, "__proto__", { polluted: true })).toThrow("prototype");
    });
    expect(state).toEqual({ a: { n: 1 } });
  });
});
