import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { applyDocumentOps } from "../../../lib/statewire/wire/documents.ts";
import { readFrame } from "../../../lib/statewire/wire/frame.ts";
import { exceedsBytes } from "../../../lib/statewire/wire/limits.ts";
import { checkHello, DEFAULT_OFFER, negotiate, offerHeaders } from "../../../lib/statewire/wire/negotiation.ts";
import { readPacket } from "../../../lib/statewire/wire/packet.ts";
import { ProtocolError } from "../../../lib/statewire/wire/protocol-error.ts";
import { decodeValue, encodeValue } from "../../../lib/statewire/wire/value.ts";

const read = (packet) => readPacket(JSON.stringify(packet));
const AT = "2026-10-01T08:30:00.000Z";
const [OLD, NEW] = ["2026-09-13", "2026-09-30"];

describe("values", () => {
  test("dates travel as flagged strings, at the root too", () => {
    const encoded = encodeValue({ log: [{ at: new Date(AT) }] });
    expect(encoded).toEqual({ value: { log: [{ at: AT }] }, meta: [{ path: ["log", 0, "at"], type: "date" }] });
    expect(decodeValue(encoded.value, encoded.meta)).toEqual({ log: [{ at: new Date(AT) }] });
    expect(decodeValue(AT, [{ path: [], type: "date" }])).toEqual(new Date(AT));
  });

  test("a client skips an unknown type, and a host refuses it", () => {
    const meta = [{ path: [], type: "set" }];
    expect(decodeValue("x", meta)).toBe("x");
    expect(() => decodeValue("x", meta, { refuseUnknownTypes: true })).toThrow(ProtocolError);
  });

  test("no lone surrogate is written", () => {
    expect(encodeValue({ "k\ud800": ["\udc00😀"] }).value).toEqual({ "k\ufffd": ["\ufffd😀"] });
  });

  test("512 containers deep is the most", () => {
    const nested = (depth) => JSON.parse("[".repeat(depth) + "]".repeat(depth));
    expect(decodeValue(encodeValue(nested(512)).value)).toEqual(nested(512));
    expect(() => decodeValue(nested(513))).toThrow(ProtocolError);
    expect(() => encodeValue(nested(513))).toThrow("nested");
  });

  test("sizes are counted in UTF-8", () => {
    expect([exceedsBytes("€€", 5), exceedsBytes("€€", 6), exceedsBytes("aaaaaaa", 6)]).toEqual([true, false, true]);
  });
});

describe("packets", () => {
  test("unknown keys and ops are skipped, and so are ops on keys that cleaning removes", () => {
    const ops = [
      { op: "move" },
      { op: "replace", path: ["__proto__", "a"], value: 1 },
      { op: "replace", path: ["constructor"], value: { prototype: 1, ok: 1 } },
    ];
    expect(read({ extra: 1, ops })).toEqual({
      ops: [{ op: "replace", doc: 0, path: ["constructor"], value: { ok: 1 } }],
    });
  });

  test.each([
    [[]],
    [{ syn: { version: NEW, protocols: [] } }],
    [{ syn: { version: NEW, protocols: [{ name: "p", seq: 0 }] }, ops: [] }],
    [{ ops: [{ op: "replace", path: [-1], value: 1 }] }],
    [{ ops: [{ op: "add", path: [0] }] }],
    [{ cmd: [{ protocol: "p", seq: 1, dur: false }] }],
    [{ cmd: [{ seq: 1 }] }],
    [{ next: true, ops: [] }],
    [{ idle: "yes" }],
    [{ fin: {} }],
  ])("refuses %j", (packet) => {
    expect(() => read(packet)).toThrow(ProtocolError);
  });
});

describe("frames", () => {
  const statement = (seq, protocol) => ({ seq, protocol, method: "m", params: [] });

  test("lanes may mix, and a statement without a protocol takes the first", () => {
    const { cmd } = readFrame({ cmd: [statement(4), statement(1, "b"), statement(5, "a")] }, "a");
    expect(cmd.map(({ protocol }) => protocol)).toEqual(["a", "b", "a"]);
  });

  test.each([
    [{}],
    [{ cmd: [] }],
    [{ cmd: [statement(1)], other: 1 }],
    [{ cmd: [statement(0)] }],
    [{ cmd: [statement(1), statement(3)] }],
    [{ cmd: [{ seq: 1, method: "m" }] }],
    [{ ctx: [{ protocol: "a", value: [] }] }],
    [{ ctx: [1, 2].map(() => ({ protocol: "a", value: {} })) }],
  ])("refuses %j", (frame) => {
    expect(() => readFrame(frame, "a")).toThrow(ProtocolError);
  });
});

describe("negotiation", () => {
  const lower = (headers) => Object.fromEntries(new Headers(headers));
  const hosted = [DEFAULT_OFFER, { name: "list", version: OLD }];
  const outcome = (offers, wire) => negotiate(lower(offerHeaders(offers, wire)), hosted);

  test("picks the newest common versions, and passes over an optional stranger", () => {
    const offers = [
      { name: "default", version: "2026-11-02", minVersion: OLD },
      { name: "other", version: NEW, optional: true },
      { name: "list", version: NEW, minVersion: OLD },
    ];
    expect(outcome(offers, { version: OLD }).selection).toEqual({
      version: OLD,
      protocols: [
        { name: "default", version: NEW },
        { name: "list", version: OLD },
      ],
    });
  });

  test("* takes everything", () => {
    const { selection } = negotiate({ "statewire-version": `"${NEW}"`, "statewire-protocol": "*" }, hosted);
    expect(selection.protocols.map(({ name }) => name)).toEqual(["default", "list"]);
  });

  test("a failure names its kind and what the host speaks", () => {
    expect(negotiate({ "statewire-version": NEW, "statewire-protocol": "*" }, hosted).fin).toMatchObject({
      code: "invalid-negotiation",
      status: 400,
    });
    expect(outcome([DEFAULT_OFFER], { version: "2026-11-02" }).fin).toMatchObject({
      code: "unsupported-version",
      status: 406,
    });
    expect(outcome([{ name: "list", version: NEW }]).fin).toMatchObject({
      code: "unsupported-protocol",
      payload: {
        version: NEW,
        minVersion: OLD,
        protocols: [DEFAULT_OFFER, { name: "list", version: OLD, minVersion: OLD }],
      },
    });
  });

  test("a client takes only a hello that answers its offer", () => {
    const check =
      (names, version = NEW, wire = NEW) =>
      () =>
        checkHello({ version: wire, protocols: names.map((name) => ({ name, version, seq: 0 })) }, [DEFAULT_OFFER]);
    expect(check(["default", "default/child"])).not.toThrow();
    for (const bad of [
      check(["default"], "2026-11-02"),
      check(["default"], NEW, "2026-11-02"),
      check(["default", "default"]),
      check(["default", "other"]),
      check([]),
    ]) {
      expect(bad).toThrow(ProtocolError);
    }
  });
});

describe("fuzzed", () => {
  const junk = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom(undefined, -1, 0, 1.5, 1e21, "__proto__", AT, [], {}),
  );

  /** `valid`, with the node that the choices lead to replaced. */
  function damaged(valid, choices, replacement) {
    if (choices.length === 0 || typeof valid !== "object") return replacement;
    const keys = Object.keys(valid);
    const key = keys[choices[0] % keys.length];
    return Object.assign(structuredClone(valid), { [key]: damaged(valid[key], choices.slice(1), replacement) });
  }

  function fuzz(valid, reader) {
    const outcomes = new Set();
    const property = fc.property(fc.array(fc.nat(), { minLength: 1, maxLength: 7 }), junk, (choices, replacement) => {
      try {
        reader(JSON.stringify(damaged(valid, choices, replacement)));
        outcomes.add("read");
      } catch (error) {
        if (!(error instanceof ProtocolError)) throw error;
        outcomes.add("refused");
      }
    });
    fc.assert(property, { seed: 11, numRuns: 5000 });
    expect(outcomes.size).toBe(2);
  }

  const dated = { value: { at: [AT], text: "a" }, meta: [{ path: ["at", 0], type: "date" }] };

  test("a packet is read and applied, or is a protocol error", () => {
    const packet = {
      syn: { version: NEW, protocols: [{ name: "p", version: NEW, seq: 0 }], idle: true },
      ops: [
        { op: "mount", protocol: "p", key: ["k"], ...dated },
        { op: "add", doc: 0, path: ["text", 1], value: "b" },
        { op: "remove", path: ["at", 0] },
      ],
      cmd: [{ protocol: "p", seq: 1, type: "result", payload: dated.value, meta: dated.meta }],
      fin: { reason: "error", retry: 1 },
    };
    fuzz(packet, (text) => applyDocumentOps(new Map(), readPacket(text).ops ?? []));
  });

  test("a frame is read and decoded, or is a protocol error", () => {
    const frame = {
      cmd: [{ seq: 1, protocol: "p", method: "m", params: [AT], meta: [{ path: [0], type: "date" }] }],
      ctx: [{ protocol: "p", ...dated }],
    };
    fuzz(frame, (text) => {
      const { cmd, ctx } = readFrame(JSON.parse(text), "p");
      for (const { params, value = params, meta } of [...cmd, ...ctx]) decodeValue(value, meta);
    });
  });
});
