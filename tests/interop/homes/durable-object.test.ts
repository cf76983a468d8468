import { afterAll, beforeAll, expect, test } from "vitest";
import { HEADERS } from "../../unit/statewire-host/peer.ts";
import { dialSocket, dialStream } from "./remote.ts";
import { startWorkerd } from "./workerd.ts";

let workerd;
beforeAll(async () => {
  workerd = await startWorkerd("tests/interop/homes/counter-worker.ts", {
    objects: { SAVED_COUNTER: "Saved", PLAIN: "Unsaved", COMPOSED: "Composed" },
  });
});
afterAll(() => workerd?.dispose());

const saved = (name) => `${workerd.root}/saved-counter/${name}`;
const inspect = async (name, query = "") => (await fetch(saved(name) + query)).json();
const dial = (name, user, transport = dialSocket) => transport(saved(name), user, { ...HEADERS, user });

async function add(peer, seq) {
  await peer.call(seq, "add");
  await expect.poll(() => peer.answers.at(-1)).toMatchObject({ seq, type: expect.any(String) });
  return peer.answers.at(-1);
}

test("the router folds the binding's name, decodes the instance's, and leaves the rest", async () => {
  await add(await dial("a%20b", "ann"), 1);
  expect((await dialStream(`${workerd.root}/SavedCounter/%61 b`, "c", HEADERS)).state).toEqual({ count: 1 });
  const status = async (path) => (await fetch(workerd.root + path)).status;
  expect(await Promise.all(["/plain", "/other/a", "/plain/a", "/plain/a/frames"].map(status))).toEqual([
    404, 404, 426, 405,
  ]);
});

test("a snapshot and the watermarks outlive the process; without a factory only the watermarks do", async () => {
  const dialPlain = () => dialSocket(`${workerd.root}/plain/kept`, "ann", HEADERS);
  await add(await dial("kept", "ann"), 1);
  await add(await dialPlain(), 1);
  await expect
    .poll(async () => (await inspect("kept")).stored)
    .toMatchObject({
      "statewire:snapshot": { count: 1 },
      "statewire:client:ann": { lanes: { default: 1 }, principal: "ann" },
    });
  await workerd.restart();
  for (const [peer, count] of [
    [await dial("kept", "ann"), 1],
    [await dialPlain(), 0],
  ]) {
    expect([(await add(peer, 1)).type, peer.state]).toEqual(["expired", { count }]);
  }
});

test("sockets sleep through hibernation, and go on without a second hello", async () => {
  const [ann, bob, eve, big] = await Promise.all(["ann", "bob", "eve", "big"].map((user) => dial("sleepy", user)));
  await ann.send({ ctx: [{ protocol: "default", value: { page: 1 } }] });
  await big.send({ ctx: [{ protocol: "default", value: { text: "x".repeat(60_000) } }] });
  await add(ann, 1);
  const awake = await inspect("sleepy");
  // workerd evicts an object after 10 s without a request, and asking is one.
  await expect
    .poll(async () => (await inspect("sleepy")).life, { interval: 14_000, timeout: 120_000 })
    .not.toBe(awake.life);

  await ann.send("{}");
  await expect.poll(() => ann.socket.sent.at(-1)).toBe("{}");
  expect((await inspect("sleepy", "?kick=eve")).mounts).toBe(awake.mounts);
  await expect.poll(() => [eve.fin?.code, eve.closeCode]).toEqual(["reauthorize", 1012]);

  expect((await add(ann, 2)).payload).toEqual({ auth: "ann", context: { page: 1 } });
  await expect.poll(() => [bob.state, big.fin?.code]).toEqual([{ count: 2 }, "hibernated"]);
  expect(bob.packets.filter(({ syn }) => syn)).toHaveLength(1);
});

test("the handlers serve in a class of one's own, and without persistSnapshot store only the watermarks", async () => {
  const url = `${workerd.root}/composed/a`;
  const peer = await dialSocket(url, "ann", HEADERS);
  await add(peer, 1);
  expect([peer.state, await (await fetch(url)).json()]).toEqual([{ count: 1 }, ["statewire:client:ann"]]);
  await expect.poll(() => peer.fin?.reason).toBe("gone");
});

test("dispose saves, evicts, and answers 410 from then on", async () => {
  const peer = await dial("ending", "ann", dialStream);
  await add(peer, 1);
  expect((await inspect("ending", "?dispose")).stored["statewire:snapshot"]).toEqual({ count: 1 });
  await expect.poll(() => peer.fin?.code).toBe("evicted");
  expect((await fetch(saved("ending"))).status).toBe(410);
});
