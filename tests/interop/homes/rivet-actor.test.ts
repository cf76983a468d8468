import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { statewireActor } from "../../../lib/exports/rivet.ts";
import { createCounterElement } from "../../../lib/exports/testing.ts";
import { StatewireClient } from "../../../lib/statewire/client/public/client.ts";
import { StatewireWebsocket } from "../../../lib/statewire/client/public/transports.ts";
import { startRivet } from "./rivet.ts";

test("sockets may hibernate only without authorize, whatever the options say", () => {
  const hibernates = (config) =>
    statewireActor({ statewire: createCounterElement(), ...config }).config.options.canHibernateWebSocket;
  expect([hibernates({}), hibernates({ authorize() {}, options: { canHibernateWebSocket: true } })]).toEqual([
    true,
    false,
  ]);
});

test("a client reaches statewireActor straight through the gateway, until the actor is destroyed", async () => {
  const rivet = await startRivet("tests/interop/homes/counter-registry.ts", { ready: /counter is up/ });
  onTestFinished(rivet.dispose);
  const query = {
    "rvt-namespace": "default",
    "rvt-method": "getOrCreate",
    "rvt-runner": "default",
    "rvt-crash-policy": "sleep",
    "rvt-token": "default",
    "rvt-key": "one",
  };
  const url = `${rivet.engine}/gateway/counter`;
  const [writer, reader, stranger] = ["t", "t", "wrong"].map((token) => {
    const transport = StatewireWebsocket({ url: `${url}/websocket`, query, headers: { token }, webSocket: WebSocket });
    const client = new StatewireClient({ transport });
    onTestFinished(() => client.dispose());
    return client;
  });
  await writer.commands.increment();
  await expect.poll(() => [reader.state, stranger.connection.reason]).toEqual([{ count: 1 }, "unauthorized"]);

  const response = await fetch(`${url}/request/destroy?${new URLSearchParams(query)}`);
  expect(await response.json()).toEqual({ note: "mine" });
  await expect.poll(() => reader.connection.reason).toBe("gone");
});
