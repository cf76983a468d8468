import { describe, expect, test } from "vitest";
import { AppwireClient } from "../../../lib/appwire/client.ts";
import { joinJobOutput, parseJobOutputPage } from "../../../lib/appwire/job-output.ts";
import { acquireThreadSubscription } from "../../../lib/appwire/subscription.ts";
import { ADDRESS, world } from "./harness.ts";

async function connected(options) {
  const context = world(options);
  const { hub, runtime, done } = context;
  const client = new AppwireClient({ url: "ws://hub.test/rpc", runtime, dial: hub.environment().dial(hub) });
  return { ...context, client, hello: await done(client.connect()) };
}

test("it learns a newer hub's version from the refusal, and starts with it next time", async () => {
  const { hub, hello, sent, settle } = await connected({ version: "evener-appwire-v8" });
  hub.dropAll();
  await settle();
  expect(hello.protocolVersion).toBe("evener-appwire-v8");
  expect(sent("initialize").map(({ protocolVersion }) => protocolVersion.slice(-2))).toEqual(["v7", "v8", "v8"]);
});

test.each(["evener-appwire-v5", "evener-appwire-v9", "serf-appwire-v1"])("%s is refused by name", async (version) => {
  await expect(connected({ version })).rejects.toMatchObject({
    problem: { code: "version-mismatch", detail: expect.stringMatching(`${version}.*evener-appwire-v7`) },
  });
});

test("a silent hub times a request out, and is then left", async () => {
  const { hub, client, settle } = await connected();
  hub.isSilent = true;
  const outcome = client.request("thread/list").catch((error) => error.message);
  await settle(30_000);
  expect(await outcome).toBe("thread/list timed out");
  hub.isDown = true;
  await settle(20_000);
  expect(client.state.get().status).toBe("retrying");
});

test("a late pong is excused while an earlier request is open", async () => {
  const { hub, client, sent, settle } = await connected();
  hub.stall("model/list", 100_000);
  hub.stall("ping", 100_000);
  const models = client.request("model/list", {}, { timeoutMs: 200_000 });
  await settle(101_000);
  expect([(await models).data.length, sent("initialize").length]).toEqual([2, 1]);
});

test("it redials ever more slowly, up to a cap", async () => {
  const { hub, client, runtime, settle } = await connected();
  const failures = [];
  client.state.subscribe(() => failures.push(runtime.now()));
  hub.isDown = true;
  hub.dropAll();
  await settle(60_000);
  const waits = failures.slice(1).map((at, index) => at - failures[index]);
  expect(waits.slice(0, 5)).toEqual(waits.slice(0, 5).toSorted((a, b) => a - b));
  expect([waits[0] < 400, Math.max(...waits) < 7600, new Set(waits).size]).toEqual([true, true, waits.length]);
});

test("a subscription ends with its last lease, after any open read", async () => {
  const { hub, client, settle, done } = await connected();
  const { ref } = hub.addSession();
  const [{ subscriptions }] = hub.peers;
  const [first, second] = [acquireThreadSubscription(client, ref), acquireThreadSubscription(client, ref)];
  await done(first.read());
  first.release();
  first.release();
  await settle();
  expect([...subscriptions]).toEqual([ref]);
  hub.stall("thread/read", 1000);
  const read = second.read();
  second.release();
  await done(read);
  expect([...subscriptions]).toEqual([]);
});

test.each([
  [{ address: `${ADDRESS}/rpc` }, { address: ADDRESS }],
  [{ token: "wrong" }, { code: "token-refused" }],
  [{ address: `${ADDRESS}/elsewhere`, isDown: true }, { code: "unreachable" }],
])("probing with %o gives %o", async ({ isDown, ...input }, outcome) => {
  const { hub, driver, connection, done } = world();
  hub.isDown = isDown;
  const probe = driver.probe({ ...connection, ...input }, new AbortController().signal);
  expect(await done(probe.catch((error) => error.problem))).toEqual(outcome);
  expect(hub.peers.size).toBe(0);
});

describe("job output", () => {
  const page = (offsetBytes, bytes) =>
    parseJobOutputPage({
      offsetBytes,
      bytesReturned: bytes.length,
      encoding: "base64",
      data: bytes.toString("base64"),
    });

  test("is whole wherever its pages are split", () => {
    const bytes = Buffer.from("aé€😀z");
    for (let at = 0; at <= bytes.length; at++) {
      const pages = [page(0, bytes.subarray(0, at)), page(at, bytes.subarray(at))];
      expect(joinJobOutput(pages)).toEqual({ text: "aé€😀z", earlier: "none" });
    }
  });

  test("is refused with a gap, or a length that is not its own", () => {
    expect(() => joinJobOutput([page(0, Buffer.from("a")), page(2, Buffer.from("b"))])).toThrow("not adjacent");
    expect(() => parseJobOutputPage({ bytesReturned: 1, encoding: "utf8", data: "é" })).toThrow("not as long");
    expect(() => parseJobOutputPage(null)).toThrow("Not a job output page");
  });
});
