import { describe, expect, test } from "vitest";
import { applyDocumentOps } from "../../../lib/statewire/wire/documents.ts";
import { readFrame } from "../../../lib/statewire/wire/frame.ts";
import { isHello, readPacket } from "../../../lib/statewire/wire/packet.ts";
import { ProtocolError } from "../../../lib/statewire/wire/protocol-error.ts";
import { encodeValue } from "../../../lib/statewire/wire/value.ts";
import { hasFixtures, readFixture, readFixtureLines } from "../../support/shared.ts";

const MARKERS = {
  undefined: undefined,
  NaN: NaN,
  Infinity: Infinity,
  "-Infinity": -Infinity,
  unsafe: 2 ** 53,
  function() {},
  bigint: 1n,
  instance: new Map(),
};

function revive(node) {
  if (typeof node !== "object" || node === null) return node;
  const copy = Array.isArray(node) ? new Array(node.length) : {};
  for (const [key, child] of Object.entries(node)) {
    if (child?.$ === "cycle") copy[key] = copy;
    else if (child?.$ !== "hole") copy[key] = child?.$ ? MARKERS[child.$] : revive(child);
  }
  return copy;
}

describe.skipIf(!hasFixtures)("upstream's recordings", () => {
  const vectors = () => JSON.parse(readFixture("statewire/values.json"));

  test("the writer meets the value vectors", () => {
    for (const { name, input, value, error } of vectors().cases) {
      if (error) expect(() => encodeValue(revive(input)), name).toThrow(JSON.stringify(error));
      else expect(encodeValue(revive(input)), name).toStrictEqual({ value });
    }
  });

  test("the reader meets them in a mount, a patch and a result", () => {
    for (const { name, json, value, error } of vectors().received.cases) {
      for (const read of [
        () => readPacket(`{"ops":[{"op":"mount","protocol":"p","value":${json}}]}`).ops[0].value,
        () => readPacket(`{"ops":[{"op":"replace","path":["a"],"value":${json}}]}`).ops[0].value,
        () => readPacket(`{"cmd":[{"protocol":"p","seq":1,"type":"result","payload":${json}}]}`).cmd[0].payload,
      ]) {
        if (error) expect(read, name).toThrow(ProtocolError);
        else expect(JSON.stringify(read()), name).toBe(JSON.stringify(value));
      }
    }
  });

  test("every trace reads, and ends in the documents that upstream's client has", () => {
    for (const [trace, expected] of Object.entries(JSON.parse(readFixture("statewire/expected.json")))) {
      let table = new Map();
      for (const { dir, data } of readFixtureLines(`statewire/${trace.replace(".jsonl", "")}.jsonl`)) {
        if (dir === "out") {
          if (data.cmd) expect(readFrame(data, "default").cmd).toEqual(data.cmd);
          continue;
        }
        const { syn, ops = [] } = readPacket(JSON.stringify(data));
        table = applyDocumentOps(syn && isHello(syn) ? new Map() : table, ops);
      }
      const documents = [...table.values()].map(({ main, ...rest }) => ({ ...rest, main: main || undefined }));
      expect(documents, trace).toHaveLength(expected.length);
      expect(JSON.parse(JSON.stringify(documents)), trace).toEqual(expect.arrayContaining(expected));
    }
  });
});
