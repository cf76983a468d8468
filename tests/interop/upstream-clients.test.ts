import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { serve } from "../../lib/hosts/node/serve.ts";
import { statewireHost } from "../../lib/hosts/node/statewire-host.ts";
import { createCounterElement } from "../../lib/statewire/testing/helpers.ts";
import { startModelServer } from "../support/model-server.ts";
import { startNodeHost } from "../support/node-host.ts";
import { DATES } from "../support/python.ts";
import { say, textsIn } from "./messages.ts";
import { attach, CLIENTS } from "./upstream-clients.ts";

const RESULT = { type: "result" };

describe.each(Object.keys(CLIENTS))("upstream's %s client against our host", (language) => {
  let model;
  let host;
  let demo;
  beforeAll(async () => {
    // The Rust client sends no credentials.
    const args = language === "rust" ? ["--no-token"] : [];
    model = await startModelServer();
    [host, demo] = await Promise.all([startNodeHost({ model, args }), startNodeHost({ args })]);
  });
  afterAll(() => Promise.all([host?.dispose(), demo?.dispose(), model?.stop()]));

  describe.each(DATES.flatMap((date) => ["ws", "http"].map((transport) => [date, transport])))(
    "%s, %s",
    (date, transport) => {
      let client;
      beforeAll(async () => {
        client = await CLIENTS[language](date);
      });

      function openThread({ url, token } = host) {
        const thread = attach(client, {
          transport,
          url: `${url}/${crypto.randomUUID()}`,
          protocol: "harness-sdk",
          token,
        });
        return {
          ...thread,
          texts: async () => textsIn((await thread.read()).documents),
          run: async () => (await thread.read()).state.runs[0],
        };
      }

      test("a plain document takes commands", async () => {
        const counter = statewireHost({ transport: createCounterElement() });
        const server = await serve(counter);
        onTestFinished(() => counter.close().then(server.close));
        const peer = attach(client, { transport, url: server.url, protocol: "default" });
        expect([await peer.send("increment"), await peer.send("absent")]).toMatchObject([RESULT, { type: "rejected" }]);
        expect(await peer.read()).toMatchObject({ state: { count: 1 }, problems: [] });
      });

      test("a reply streams, and is stopped with a message queued behind it, which a continue then sends", async () => {
        const thread = openThread();
        const request = model.next();
        expect(await thread.send("run/enqueue", say("u1", "one"))).toMatchObject(RESULT);
        const reply = await request;
        for (const [piece, soFar] of [
          ["go 🚀", "go 🚀"],
          [" 日本", "go 🚀 日本"],
        ]) {
          reply.text(piece);
          await expect.poll(thread.texts).toEqual(["one", soFar]);
        }
        await thread.send("run/enqueue", say("u2", "two", "u1"));
        expect(await thread.run()).toMatchObject({ status: "running", queue: [{ id: "u2" }] });
        expect(await thread.send("run/stop", { runId: "run-u1" })).toMatchObject(RESULT);
        await expect.poll(thread.run).toMatchObject({ status: "stopped" });
        expect(await thread.send("run/continue", {})).toMatchObject(RESULT);
        await expect.poll(async () => (await thread.texts()).slice(-2)).toEqual(["two", "Reply to two"]);
        await expect.poll(thread.run).toBeUndefined();

        const refused = await thread.send("run/enqueue", say("u1", "again", "u2"));
        expect(refused).toMatchObject({ type: "rejected", payload: { reason: "duplicate-id" } });
        expect((await thread.read()).problems).toEqual([]);
      });

      test("reasoning, a tool call and an approval fit its types", async () => {
        const thread = openThread(demo);
        await thread.send("run/enqueue", say("u1", "hello"));
        await expect.poll(thread.run).toMatchObject({ status: "input-required" });
        const [{ id: requestId }] = (await thread.run()).inputRequests;
        expect(await thread.send("run/input", { requestId, response: { decision: "approve" } })).toMatchObject(RESULT);
        await expect.poll(thread.run).toBeUndefined();
        expect((await thread.texts()).at(-1)).toContain("The die shows");
        expect((await thread.read()).problems).toEqual([]);
      });

      test("the list follows its commands", async () => {
        const list = attach(client, { transport, url: host.url, protocol: "harness-sdk-threads", token: host.token });
        const threadId = crypto.randomUUID();
        await list.send("thread/create", { threadId });
        await list.send("thread/rename", { threadId, title: "Named" });
        expect(await list.send("thread/create", { threadId })).toMatchObject({ type: "rejected" });
        const { state, problems } = await list.read();
        expect([state.threads.find(({ id }) => id === threadId), problems]).toMatchObject([{ title: "Named" }, []]);
      });
    },
  );
});
