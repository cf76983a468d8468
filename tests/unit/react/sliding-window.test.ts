import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { fromThreadMessageLike } from "@assistant-ui/core/internal";
import { expect, test } from "vitest";
import { StatewireOver } from "../../../lib/statewire/client/public/transports.ts";
import { ScriptedTransport } from "../../support/scripted-transport.ts";
import { mountThread } from "./mount-thread.ts";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

const SLIDES = 40;

/** A thread that shows three messages of a host's, from number `first` on. */
async function slidingThread() {
  const host = new ScriptedTransport();
  const converted = [];
  const convert = (number) => {
    const id = String(number);
    const message = fromThreadMessageLike({ role: "user", content: id }, id, { type: "complete" });
    converted.push({ number, content: new WeakRef(message.content) });
    return message;
  };
  const thread = mountThread({
    transport: StatewireOver({ transport: host }),
    initialState: { first: 0 },
    converter: ({ first }) => ({ messages: [first, first + 1, first + 2].map(convert) }),
  });
  let first = 0;
  await host.hello({ value: { first, runs: [] } });
  return Object.assign(thread, {
    async slide(times) {
      for (let slid = 0; slid < times; slid++) {
        await host.packet({ ops: [{ op: "replace", path: ["first"], value: ++first }] });
        await expect.poll(() => thread.texts()[0], { interval: 1 }).toBe(String(first));
      }
    },
    inMemory() {
      collectGarbage();
      return new Set(converted.filter(({ content }) => content.deref()).map(({ number }) => number));
    },
  });
}

test("messages that left the window long ago are not kept in memory", async () => {
  const thread = await slidingThread();
  await thread.slide(SLIDES);
  expect(thread.inMemory().size).toBeLessThan(SLIDES / 2);
});

test("what is being typed outlasts any number of slides", async () => {
  const thread = await slidingThread();
  thread.aui.thread.composer().setText("half a thought");
  await thread.slide(SLIDES);
  expect(thread.state().composer.text).toBe("half a thought");
});
