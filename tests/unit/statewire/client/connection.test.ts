import { describe, expect, test } from "vitest";
import { watchWakes } from "../../../../lib/statewire/client/wake.ts";
import { drain, FakeRuntime } from "../../../support/fake-runtime.ts";
import { start } from "./start.ts";

describe("redialing", () => {
  test("the first redial is immediate and no sign of trouble", async () => {
    const { session, host } = start();
    await host.hello();
    await host.drop();
    expect([session.connection, host.attaches.length]).toEqual([{ status: "connecting", degraded: false }, 2]);
    expect(session.state).toEqual({ count: 0 });
    expect(host.last.request.clientId).toBe(host.attaches[0].request.clientId);
  });

  test("later ones wait 1, 2, 4 and 5 s, stretched by up to half", async () => {
    const { session, host, runtime } = start();
    await host.drop();
    for (const [i, least] of [1000, 2000, 4000, 5000, 5000].entries()) {
      await host.drop(new Error("refused"));
      const { nextRetryAt, ...state } = session.connection;
      expect(state).toEqual({
        status: "retrying",
        degraded: true,
        attempt: i + 2,
        cause: "dropped",
        lastError: "refused",
      });
      const waitMs = nextRetryAt - runtime.now();
      expect(waitMs / least).toSatisfy((stretch) => stretch >= 1 && stretch <= 1.5);
      await runtime.advance(waitMs - 1);
      expect(host.attaches).toHaveLength(i + 2);
      await runtime.advance(2);
      expect(session.connection).toEqual({ status: "retrying", degraded: true, attempt: i + 2 });
    }
  });

  test.each([
    [29_000, "retrying"],
    [30_000, "connecting"],
  ])("after %i ms of health a drop is %s", async (ms, status) => {
    const { session, host, runtime } = start();
    await host.drop();
    await host.hello();
    await runtime.advance(ms - 10_000);
    await host.packet({});
    await runtime.advance(10_000);
    await host.drop();
    expect(session.connection.status).toBe(status);
  });

  test("a quiet host is pinged after 15 s and left after 30", async () => {
    const { host, runtime } = start();
    await host.hello();
    await runtime.advance(15_000);
    expect(host.last.pings).toBe(1);
    await host.packet({});
    await runtime.advance(29_999);
    expect(host.attaches).toHaveLength(1);
    await runtime.advance(1);
    expect(host.attaches.map(({ signal }) => signal.aborted)).toEqual([true, false]);
  });

  test("reconnect ends an attempt at once, and what that one says later is ignored", async () => {
    const { session, host } = start();
    await drain();
    session.reconnect();
    host.attaches[0].events.fin({ reason: "gone" });
    await host.hello();
    expect([host.attaches.length, session.connection.status]).toEqual([2, "connected"]);
  });

  test("a session that has ended leaves no timer or attach", async () => {
    const { host, runtime, end } = start();
    await host.hello();
    end.abort();
    expect([runtime.pendingTimers, host.last.signal.aborted]).toEqual([0, true]);
  });
});

describe("fins", () => {
  test("reconnect honours its wait, which a wake does not cut short", async () => {
    const { session, host, runtime } = start();
    await host.packet({ fin: { reason: "reconnect", code: "overloaded", retry: 3000 } });
    expect(session.connection).toMatchObject({
      status: "retrying",
      attempt: 1,
      cause: "reconnect",
      code: "overloaded",
    });
    session.wake("return");
    await runtime.advance(2999);
    expect(host.attaches).toHaveLength(1);
    await runtime.advance(1);
    expect(host.attaches).toHaveLength(2);
  });

  test.each(["error", "never heard of"])("%s backs off", async (reason) => {
    const { session, host } = start();
    await host.packet({ fin: { reason, message: "oh" } });
    expect(session.connection).toMatchObject({ status: "retrying", cause: "error", message: "oh" });
  });

  test("unauthorized is tried once more with fresh credentials", async () => {
    const { session, host, runtime } = start();
    await host.packet({ fin: { reason: "unauthorized" } });
    expect(session.connection).toMatchObject({ status: "retrying", cause: "unauthorized" });
    await runtime.advance();
    await host.packet({ fin: { reason: "unauthorized" } });
    expect(host.attaches.map(({ request }) => request.staleAuth)).toEqual([false, true]);
    expect(session.connection).toMatchObject({ status: "stopped", reason: "unauthorized" });
  });

  test.each(["gone", "forbidden", "protocol-error"])("%s stops, and fails what was pending", async (reason) => {
    const { session, host, runtime, call } = start();
    await host.hello();
    const sent = call("a");
    await host.drop();
    const unsent = call("b");
    await host.packet({ fin: { reason, message: "why", payload: { a: 1 } } });
    const late = call("c");
    await runtime.advance(60_000);
    expect(session.connection).toEqual({
      status: "stopped",
      degraded: true,
      reason,
      message: "why",
      payload: { a: 1 },
    });
    expect([sent.now, unsent.now, late.now]).toEqual([
      { fate: "lost", cause: "stream-gone" },
      { fate: "aborted", cause: "stream-gone", predecessorLost: true },
      { fate: "aborted", cause: "stream-gone" },
    ]);
    session.reconnect();
    await host.hello({ seq: 1 });
    expect([session.connection.status, host.sent()]).toEqual(["connected", []]);
  });

  test("idle stays away until there is something to send", async () => {
    const { session, host, runtime, call } = start();
    await host.hello({ fin: { reason: "idle" } });
    await runtime.advance(600_000);
    expect([session.connection, host.attaches.length]).toEqual([
      { status: "standby", reason: "idle", degraded: false },
      1,
    ]);
    call("a");
    await host.hello();
    expect(host.sent()).toEqual(["1:a"]);
    await host.packet({ fin: { reason: "idle" } });
    expect(host.attaches).toHaveLength(3);
  });

  test("idle beside the last verdict is not a reason to come back", async () => {
    const { session, host, runtime, call } = start();
    await host.hello();
    call("a");
    await host.packet({ cmd: [{ protocol: "default", seq: 1, type: "result" }], fin: { reason: "idle" } });
    await runtime.advance(10_000);
    expect([session.connection.status, host.attaches.length]).toEqual(["standby", 1]);
  });

  test("a deferred session dials for its first command", async () => {
    const { session, host, call } = start({ deferred: true });
    await drain();
    expect([session.connection.reason, host.attaches]).toEqual(["deferred", []]);
    call("a");
    await host.hello();
    expect(host.sent()).toEqual(["1:a"]);
  });

  test.each([
    ["ops before a hello", (host) => host.packet({ ops: [] })],
    ["a version that was not offered", (host) => host.hello({ version: "2026-11-02" })],
    [
      "a protocol that was not offered",
      (host) => host.hello({ lanes: [{ name: "x", version: "2026-09-30", seq: 0 }] }),
    ],
    ["an op that does not fit", (host) => host.hello({ ops: [{ op: "remove", path: ["absent"] }] })],
    ["something that is no packet", (host) => host.packet([])],
  ])("%s is a protocol error", async (_, misbehave) => {
    const { session, host } = start();
    await misbehave(host);
    expect([session.connection.reason, session.state]).toEqual(["protocol-error", undefined]);
  });
});

describe("waking", () => {
  test("only a return redials a live attach", async () => {
    const { session, host } = start();
    await host.hello();
    session.wake("focus");
    await drain();
    expect(host.attaches).toHaveLength(1);
    session.wake("return");
    await drain();
    expect(host.attaches).toHaveLength(2);
  });

  test("any wake ends a backoff, or a dial that has taken 5 s", async () => {
    const { session, host, runtime } = start();
    await host.drop();
    await host.drop();
    const dialsAfter = async (ms) => {
      await runtime.advance(ms);
      session.wake("focus");
      await drain();
      return host.attaches.length;
    };
    expect([await dialsAfter(0), await dialsAfter(4999), await dialsAfter(1)]).toEqual([3, 3, 4]);
  });

  test("a page's events become wakes", async () => {
    const [runtime, end, wakes] = [new FakeRuntime(), new AbortController(), []];
    const document = Object.assign(new EventTarget(), { hidden: false });
    const page = Object.assign(new EventTarget(), { document });
    watchWakes({ page, runtime, ticks: true }, (wake) => wakes.push(wake), end.signal);
    const fire = (target, type, fields) => target.dispatchEvent(Object.assign(new Event(type), fields));
    const away = async (ms) => {
      fire(Object.assign(document, { hidden: true }), "visibilitychange");
      await runtime.advance(ms);
      fire(Object.assign(document, { hidden: false }), "visibilitychange");
    };

    fire(page, "focus");
    fire(page, "pageshow", { persisted: false });
    await away(29_000);
    runtime.jump(4000);
    await runtime.advance(3000);
    expect(wakes.splice(0)).toEqual(["focus", "focus", "focus"]);

    fire(page, "online");
    fire(page, "pageshow", { persisted: true });
    fire(document, "resume");
    await away(30_000);
    runtime.jump(6000);
    await runtime.advance(3000);
    expect(wakes.splice(0)).toEqual(Array(5).fill("return"));

    end.abort();
    fire(page, "online");
    expect([wakes, runtime.pendingTimers]).toEqual([[], 0]);
  });
});
