import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { statewireActor } from "../../../lib/exports/rivet.ts";
import { StatewireClient, StatewireWebsocket } from "../../../lib/exports/statewire.ts";
import { createCounterElement } from "../../../lib/exports/testing.ts";
import { startRivet } from "./rivet.ts";

let rivet;
beforeAll(async () => {
  rivet = await startRivet("tests/interop/homes/counter-registry.ts", { ready: /counter is up/ });
});
afterAll(() => rivet?.dispose());

const query = {
  "rvt-namespace": "default",
  "rvt-method": "getOrCreate",
  "rvt-runner": "default",
  "rvt-crash-policy": "sleep",
  "rvt-token": "default",
  "rvt-key": "one",
};

function connect(actor, headers, options) {
  const url = `${rivet.engine}/gateway/${actor}/websocket`;
  const transport = StatewireWebsocket({ url, query, headers, webSocket: WebSocket });
  const client = new StatewireClient({ transport, ...options });
  onTestFinished(() => client.dispose());
  return client;
}

const ask = async (actor, path) =>
  (await fetch(`${rivet.engine}/gateway/${actor}/request/${path}?${new URLSearchParams(query)}`)).json();

test("sockets may hibernate only without authorize, whatever the options say", () => {
  const hibernates = (config) =>
    statewireActor({ statewire: createCounterElement(), ...config }).config.options.canHibernateWebSocket;
  expect([hibernates({}), hibernates({ authorize() {}, options: { canHibernateWebSocket: true } })]).toEqual([
    true,
    false,
  ]);
});

test("a client reaches statewireActor straight through the gateway, until the actor is destroyed", async () => {
  const [writer, reader, stranger] = ["t", "t", "wrong"].map((token) => connect("counter", { token }));
  await writer.commands.increment();
  await expect.poll(() => [reader.state, stranger.connection.reason]).toEqual([{ count: 1 }, "unauthorized"]);
  expect(await ask("counter", "destroy")).toEqual({ note: "mine" });
  await expect.poll(() => reader.connection.reason).toBe("gone");
});

test("after a sleep the resource is mounted afresh, and its clients come back and lose no command", async () => {
  const causes = [];
  const writer = connect("sleepy", {}, { onConnectionChange: ({ cause }) => causes.push(cause) });
  const reader = connect("sleepy");
  await writer.commands.increment();
  await writer.commands.increment();
  await expect.poll(() => reader.state).toEqual({ count: 2 });

  const { wake } = await ask("sleepy", "sleep");
  await expect.poll(() => [writer.state, reader.state]).toEqual([{ count: 0 }, { count: 0 }]);
  await writer.commands.increment();
  await expect.poll(() => reader.state).toEqual({ count: 1 });
  expect((await ask("sleepy", "wake")).wake).toBeGreaterThan(wake);
  expect(causes).not.toContain("unauthorized");
});
