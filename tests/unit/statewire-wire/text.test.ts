import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { appendText, growthOf, insertText } from "../../../lib/statewire/wire/text.ts";

const START = "a long text 🚀 ".repeat(200);
const pointsIn = (text) => [...text].length;

/** A host's text, its replica in the same process, and a view of that. Each takes its turn at its own pace. */
function hops() {
  const texts = { host: START, sent: START, replica: START, shown: START };
  const steps = {
    write(suffix) {
      texts.host = appendText(texts.host, suffix);
    },
    send() {
      const growth = growthOf(texts.sent, texts.host);
      texts.sent = texts.host;
      if (growth) texts.replica = insertText(texts.replica, growth.position, growth.suffix);
    },
    show() {
      const growth = growthOf(texts.shown, texts.replica);
      texts.shown = texts.replica;
      return growth;
    },
  };
  return { texts, ...steps };
}

test("texts that grow side by side, through the same lengths, each tell their own growth", () => {
  const step = fc.tuple(fc.nat(1), fc.constantFrom("send", "show", "", "ab", "cd", "🚀"));
  fc.assert(
    fc.property(fc.array(step, { maxLength: 80, size: "max" }), (steps) => {
      const threads = [hops(), hops()];
      const written = [START, START];
      for (const [index, action] of steps) {
        const { texts, write, send, show } = threads[index];
        if (action === "send") {
          send();
          expect(texts.replica).toBe(written[index]);
        } else if (action === "show") {
          const suffix = texts.replica.slice(texts.shown.length);
          const growth = suffix ? { position: pointsIn(texts.shown), suffix } : undefined;
          expect(show()).toEqual(growth);
        } else {
          write(action);
          written[index] += action;
        }
      }
    }),
    { seed: 3, numRuns: 150 },
  );
});

test("a long text is counted once, though a replica follows it and a view lags behind", () => {
  const { write, send, show } = hops();
  const round = () => {
    for (let turn = 0; turn < 3; turn++) send(write("one "), write("two 🚀 "));
    show();
  };
  round();
  const reads = ["match", "slice"].map((name) => vi.spyOn(String.prototype, name));
  onTestFinished(() => vi.restoreAllMocks());
  for (let count = 0; count < 20; count++) round();
  const lengths = reads.flatMap(({ mock }) => mock.contexts).map(({ length }) => length);
  expect(Math.max(...lengths)).toBeLessThan(100);
});
