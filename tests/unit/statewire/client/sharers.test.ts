import { expect, test, vi } from "vitest";
import { drain } from "../../../support/fake-runtime.ts";
import { SharedRecord } from "../../../support/test-storage.ts";
import { start } from "./start.ts";

function twoSharers() {
  const shared = new SharedRecord();
  const [one, two] = ["one", "two"].map((id) => {
    const storage = shared.sharer(id);
    const started = start({ storage });
    const die = () => {
      storage.kill();
      started.end.abort();
      return drain();
    };
    return { ...started, die };
  });
  return { shared, one, two };
}

test("sharers use one client id and one numbering, and each sends its own stamps", async () => {
  const { one, two } = twoSharers();
  await Promise.all([one.host.hello(), two.host.hello()]);
  one.call("a");
  await drain();
  two.call("b");
  await drain();
  expect(one.host.last.request.clientId).toBe(two.host.last.request.clientId);
  expect([one.host.sent(), two.host.sent()]).toEqual([["1:a"], ["2:b"]]);
});

test("a sharer that is offline hears the outcome of what another sent for it", async () => {
  const { shared, one, two } = twoSharers();
  await two.host.hello();
  const [a, b] = [one.call("a"), one.call("b")];
  await two.host.answer(1, "result", { payload: "1970-01-01T00:00:00.000Z", meta: [{ path: [], type: "date" }] });
  await two.host.answer(2, "crashed");
  expect([a.now, b.now]).toEqual([{ result: new Date(0) }, { fate: "crashed", cause: "server" }]);
  expect(shared.record.lanes.default).toMatchObject({ commands: [], outbox: [], outcomes: [] });
});

test("the stamps of a sharer that closed are taken over under their numbers", async () => {
  const { shared, one, two } = twoSharers();
  await Promise.all([one.host.hello(), two.host.hello()]);
  one.call("a");
  await drain();
  expect(two.host.sent()).toEqual([]);
  await one.die();
  expect(two.host.sent()).toEqual(["1:a"]);
  await two.host.answer(1, "result");
  expect(shared.record.lanes.default).toMatchObject({ commands: [], outcomes: [] });
});

test("a sharer whose frame came first fills the gap itself", async () => {
  const { one, two } = twoSharers();
  await Promise.all([one.host.hello(), two.host.hello()]);
  const a = one.call("a");
  await drain();
  two.call("b");
  await two.host.refuse(0);
  expect(two.host.sent()).toEqual(["2:b", "1:a", "2:b"]);
  await two.host.answer(1, "result", { payload: 1 });
  expect(a.now).toEqual({ result: 1 });
});

test("when the host has forgotten them, a new command goes under a new client id, where no old frame can land", async () => {
  const { one, two } = twoSharers();
  await one.host.hello({ seq: 4 });
  await one.host.drop();
  await one.host.hello();
  one.call("a");
  await one.host.refuse(0);
  await one.host.hello();
  expect(one.host.attaches.map(({ frames }) => frames.map(({ cmd }) => cmd[0].seq))).toEqual([[], [5], [1]]);
  const [before, after] = [one.host.attaches[0], one.host.last].map(({ request }) => request.clientId);
  expect(after).not.toBe(before);
  expect(two.host.last.request.clientId).toBe(after);
});

test("a stamp that its owner never sent may still have run, since another sharer can send it", async () => {
  const shared = new SharedRecord();
  const expand = vi.fn((command) => command).mockReturnValueOnce(new Promise(() => {}));
  const decide = vi.fn(() => ({ type: "settle" }));
  const { host, call } = start({ storage: shared.sharer("one"), sender: { expand, decide } });
  await host.hello();
  call("a");
  await host.drop();
  await host.hello();
  expect([host.sent(), decide.mock.calls[0][1]]).toEqual([[], { type: "unconfirmed" }]);
});

test("with others at work, a gap counts as a lost record only once a fresh attach has confirmed it", async () => {
  const { one, two } = twoSharers();
  await Promise.all([one.host.hello(), two.host.hello()]);
  one.call("a");
  await drain();
  const b = two.call("b");
  await one.host.answer(1, "result");
  await two.host.refuse(0);
  expect([b.now, two.host.attaches.length]).toEqual(["pending", 2]);
  await two.host.hello();
  await two.host.refuse(0);
  expect(b.now).toEqual({ fate: "lost", cause: "session-lost" });
});
