import { expect, it, onTestFinished, vi } from "vitest";
import { StatewireClient, StatewireHttp } from "../../../lib/exports/statewire.ts";
import { createCounterElement } from "../../../lib/exports/testing.ts";
import { statewireHost } from "../../../lib/hosts/node/statewire-host.ts";
import { drain } from "../../support/fake-runtime.ts";
import { entry, keyValue, mapBackend, storedText } from "./support.ts";

function setUp(backend) {
  const host = statewireHost({ transport: createCounterElement() });
  onTestFinished(() => host.close());
  const fetch = vi.fn((...request) => host.fetch(new Request(...request)));
  const connect = (options) => {
    const transport = StatewireHttp({ url: "http://host.test", fetch });
    const client = new StatewireClient({ transport, storage: { session: keyValue(backend, options) } });
    onTestFinished(() => client.dispose());
    return client;
  };
  return { connect, fetch };
}

const waiting = {
  lanes: { default: { nextSeq: 1, commands: [], outbox: [entry("1", { method: "increment", params: [] })] } },
};

it("attaches only once hydrated, and then sends what was stored", async () => {
  let hydrate;
  const stored = new Promise((resolve) => {
    hydrate = resolve;
  });
  const { connect, fetch } = setUp({ ...mapBackend(), getItem: () => stored });
  const client = connect();
  await drain();
  expect(fetch).not.toHaveBeenCalled();
  hydrate(storedText({}, waiting));
  await expect.poll(() => client.state).toEqual({ count: 1 });
});

it("stops on another principal's record, and sends none of it", async () => {
  const backend = mapBackend();
  backend.items.set("n:ann:own", storedText({}, { ...waiting, principal: "bob" }));
  const { connect, fetch } = setUp(backend);
  const client = connect();
  await expect.poll(() => client.connection).toMatchObject({ status: "stopped", reason: "storage-error" });
  expect(fetch).not.toHaveBeenCalled();
});

it("rejects a send past a limit, and goes on", async () => {
  const client = setUp(mapBackend()).connect({ limits: { recordBytes: 1000 } });
  await expect(client.commands.increment("x".repeat(1000))).rejects.toMatchObject({
    failure: { fate: "aborted", cause: "quota" },
  });
  await client.commands.increment();
  expect(client.state).toEqual({ count: 1 });
});

it("stops when an asynchronous backend is full, without sending what it could not store", async () => {
  const backend = mapBackend({ async: true });
  const { connect, fetch } = setUp(backend);
  const client = connect();
  await client.commands.increment();
  const requests = fetch.mock.calls.length;
  backend.capacity = 0;
  await expect(client.commands.increment()).rejects.toThrow();
  await expect.poll(() => client.connection).toMatchObject({ status: "stopped", reason: "storage-error" });
  expect(fetch).toHaveBeenCalledTimes(requests);
});
