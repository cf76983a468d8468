import { describe, expect, test } from "vitest";
import { passagesOf } from "../../../lib/appwire/thread/messages.ts";
import { toolPart } from "../../../lib/appwire/thread/tool.ts";
import { compareGeneration } from "../../../lib/appwire/v7/generation.ts";
import { LayeredTranscript } from "../../../lib/appwire/v7/transcript.ts";
import { hasFixtures, readFixture, readFixtureLines } from "../../support/shared.ts";

const turnsOf = ({ turns }) => Array.from({ length: turns.length }, (_, index) => turns.at(index));
const textsOf = (transcript) =>
  turnsOf(transcript).flatMap(({ items }) => items.map((item) => item.text ?? item.output));

const HELD = { bootGeneration: "2", epoch: 1, snapshot: { incarnation: "a", length: 9 } };
const item = (entry, fields) => ({
  type: "agentMessage",
  id: `k${entry}`,
  transcriptKey: `k${entry}`,
  turnId: "t",
  position: { entry, item: 0 },
  version: entry,
  text: `m${entry}`,
  ...fields,
});
const read = (items, fields) => ({
  ...HELD,
  thread: { evener: {}, turns: [{ id: "t", status: "completed", items }] },
  ...fields,
});
const update = (items, fields) => ({ method: "history/updated", params: { ...HELD, items, ...fields } });

function holding(result) {
  const transcript = new LayeredTranscript();
  transcript.read().take(result);
  return transcript;
}

test.each([
  [{ bootGeneration: "1", epoch: 5 }, "old"],
  [{ bootGeneration: "10", epoch: 0 }, "new"],
  [{ bootGeneration: "1@root" }, "new"],
  [{ bootGeneration: "daemonless" }, "new"],
  [{ epoch: undefined }, "old"],
  [{ epoch: 2 }, "new"],
  [{ snapshot: { incarnation: "b" } }, "new"],
  [{ snapshot: { incarnation: "a", length: 1 } }, "same"],
])("%o is %s", (change, standing) => {
  expect(compareGeneration({ ...HELD, ...change }, HELD)).toBe(standing);
});

test("only a higher version replaces an item, and it keeps the text that it leaves out", () => {
  const transcript = holding(read([item(1), item(3)]));
  const { text: _, ...withoutText } = item(1, { version: 5 });
  transcript.fold(update([withoutText, item(3, { text: "same version" }), item(2)]));
  expect(textsOf(transcript)).toEqual(["m1", "m2", "m3"]);
});

test("only the newest read counts, and only a newer frame asks for another", () => {
  const transcript = holding(read([item(1)]));
  const newer = (epoch) => transcript.fold(update([item(2)], { epoch }));
  expect(newer(2)).toBe("stale");
  const outdated = transcript.read();
  expect([newer(2), newer(3)]).toEqual(["ignored", "stale"]);
  transcript.read().take(read([item(7)], { epoch: 3 }));
  expect([outdated.take(read([item(5)], { epoch: 2 })), textsOf(transcript)]).toEqual(["ignored", ["m7"]]);
});

test("a change to an item before the oldest page waits for its page", () => {
  const transcript = holding(read([item(5)], { olderCursor: "c" }));
  const page = transcript.older();
  transcript.fold(update([item(1, { version: 6, text: "late" })]));
  expect(textsOf(transcript)).toEqual(["m5"]);
  page.take({ ...HELD, data: [{ id: "t", items: [item(1), item(2)] }] });
  expect(textsOf(transcript)).toEqual(["late", "m2", "m5"]);
});

test("a preview goes once it is recorded, and a notice stays at its anchor", () => {
  const overlay = [
    { key: "preview:c", kind: "preview", turnId: "t", callId: "c", item: { text: "draft" } },
    { key: "n", kind: "notice", roundId: "r", anchor: { entry: 1, item: 2 ** 30 }, item: { text: "notice" } },
  ];
  const transcript = holding(read([item(1), item(2)], { overlay }));
  expect(textsOf(transcript)).toEqual(["m1", "notice", "m2", "draft"]);
  transcript.fold(update([item(3, { callId: "c" })]));
  transcript.fold({ method: "overlay/end", params: { roundId: "r" } });
  expect(textsOf(transcript)).toEqual(["m1", "notice", "m2", "m3"]);
});

test.each([
  ["alone", []],
  ["after a round of its own", [item(1, { roundId: "earlier" })]],
  ["after reasoning", [item(1, { type: "reasoning", roundId: "r" })]],
])("a reply %s is the same message once its preview is recorded, which names no round", (_, earlier) => {
  const preview = { key: "preview:c", kind: "preview", turnId: "t", roundId: "r", callId: "c", item: { text: "Hi" } };
  const transcript = holding(read(earlier, { overlay: [preview] }));
  const shapes = () => passagesOf(transcript.turns.at(-1)).map(({ message }) => [message.id, message.parts.length]);
  const live = shapes();
  transcript.fold(update([item(2, { callId: "c", text: "Hi" })]));
  expect(shapes()).toEqual(live);
});

describe.skipIf(!hasFixtures)("upstream's samples", () => {
  /** The last thing shown after each frame, without repeats. */
  test.each([
    ["basic-turn", ["", "Hel", "Hello, ", "Hello, world", "Hello, world!"], 3],
    [
      "streaming-with-reset",
      [
        "",
        "Weighing approach A vs approach B.",
        "Weighing approach A vs approach B.\n\nDouble-checking the math.",
        "The answer is ",
        "The answer is 4",
        undefined,
        "After double-checking, ",
        "After double-checking, the answer is 42.",
      ],
      2,
    ],
    ["tool-and-jobs", [undefined, "", "ok  \tagent/... 0.4s\n", "Please also check the lint output"], 2],
  ])("%s folds frame by frame", (name, steps, items) => {
    const [{ hydrate }, ...frames] = readFixtureLines(`appwire/${name}.jsonl`);
    const transcript = holding(hydrate);
    const seen = frames.map((frame) => transcript.fold(frame) && textsOf(transcript).at(-1));
    expect([...new Set(seen)]).toEqual(steps);
    const recorded = frames.flatMap(({ params }) => params.items ?? []);
    expect(turnsOf(transcript).at(-1).items).toMatchObject([...new Map(recorded.map((it) => [it.id, it])).values()]);
    expect(textsOf(transcript)).toHaveLength(items);
  });

  test("a delegate's call names its namespace, and notices are housekeeping", () => {
    const result = JSON.parse(readFixture("appwire/subagent-calls.json")).items.find(({ output }) => output);
    expect(toolPart(result).metadata.ns).toBe("dlg_02wMz5TxvSettleRace001");
    const { item, recovery } = JSON.parse(readFixture("appwire/summary-failure-events.json"));
    const [{ message }] = passagesOf({ id: "t", status: "completed", items: [item, recovery] });
    expect(message.parts.map(({ metadata }) => metadata.housekeeping)).toEqual([
      "Summary rate limited",
      "Context compaction",
    ]);
  });
});
