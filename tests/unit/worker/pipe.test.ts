import { on } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { servePipe } from "../../../lib/worker/backends/hub/pipe.ts";
import { UPDATE_INTERVAL_MS } from "../../../lib/worker/views/pacer.ts";
import { FakeRuntime } from "../../support/fake-runtime.ts";

const token = (delta) => JSON.stringify({ method: "item/agentMessage/delta", params: { delta } });

test("tokens cross the pipe together, anything else at once, and none is left behind by a close", async () => {
  const runtime = new FakeRuntime();
  const channel = new BroadcastChannel("pipe");
  onTestFinished(() => channel.close());
  const heard = on(channel, "message");
  const next = async () => (await heard.next()).value[0].data;
  let hub;
  const dial = (_url, _protocols, events) => {
    hub = events;
  };
  servePipe({ pipe: "pipe", url: "ws://hub" }, dial, runtime);

  hub.message(token("a"));
  expect(await next()).toEqual([token("a")]);
  hub.message(token("b"));
  await runtime.advance(1);
  hub.message(token("c"));
  await runtime.advance(UPDATE_INTERVAL_MS);
  expect(await next()).toEqual([token("b"), token("c")]);

  const answer = JSON.stringify({ id: 1, result: { text: token("quoted") } });
  hub.message(token("d"));
  hub.message(answer);
  expect(await next()).toEqual([token("d"), answer]);

  hub.message(token("e"));
  hub.close();
  expect([await next(), await next()]).toEqual([[token("e")], "close"]);
});
