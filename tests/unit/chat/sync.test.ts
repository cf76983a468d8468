import * as fc from "fast-check";
import { expect, it } from "vitest";
import { isRecord, plain, syncArray, syncIndex, syncRecord } from "../../../lib/exports/ai-sdk.ts";
import { produce } from "../../../lib/statewire/wire/draft.ts";

it("makes any JSON equal to any other", () => {
  const value = fc.letrec((tie) => ({
    any: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, 1, "a", "ab"),
      fc.array(tie("any"), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom("a", "b", "toString"), tie("any"), { noNullPrototype: true }),
    ),
  })).any;
  const property = fc.property(fc.array(value), fc.array(value), (before, after) => {
    expect(produce(before, (draft) => syncArray(draft, after)).state).toEqual(after);
  });
  fc.assert(property, { seed: 1 });
});

it("writes only what differs", () => {
  const before = { same: { list: [1] }, text: "ab", gone: 1, unset: 1 };
  const { ops } = produce(before, (draft) => syncRecord(draft, { same: { list: [1] }, text: "abc", unset: undefined }));
  expect(ops).toEqual([
    { op: "remove", path: ["gone"] },
    { op: "remove", path: ["unset"] },
    { op: "add", path: ["text", 2], value: "c" },
  ]);
});

it("appends past the end, and reaches no prototype", () => {
  const target = [{}];
  syncIndex(target, 5, "last");
  syncIndex(target, 0, JSON.parse('{"__proto__":{"polluted":1}}'));
  expect([target, target[0].polluted]).toEqual([[{}, "last"], undefined]);
});

it("takes a value out of its draft", () => {
  let copy;
  produce({ list: [{ a: 1 }] }, (draft) => {
    copy = plain(draft);
    draft.list[0].a = 2;
  });
  expect([structuredClone(copy), plain(undefined)]).toEqual([{ list: [{ a: 1 }] }, undefined]);
});

it("tells records from other values", () => {
  expect([{}, [], null, "a", new Date()].map(isRecord)).toEqual([true, false, false, false, false]);
});
