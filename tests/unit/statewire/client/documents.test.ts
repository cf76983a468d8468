import { describe, expect, test, vi } from "vitest";
import { drain } from "../../../support/fake-runtime.ts";
import { start } from "./start.ts";

const message = (doc, text) => ({
  op: "mount",
  doc,
  protocol: "default",
  key: ["m"],
  value: { parts: [{ type: "tool", input: { a: 1 } }, { text }] },
});

describe("documents", () => {
  test("a packet is published once, whole", async () => {
    const { session, host } = start();
    await host.hello();
    const listener = vi.fn(() => [session.state.count, session.documents.mounted.size, session.isBusy]);
    session.subscribe(listener);
    await host.packet({ ops: [{ op: "replace", path: ["count"], value: 1 }, message(1, "")], idle: true });
    await host.packet({});
    expect(listener.mock.results.map(({ value }) => value)).toEqual([[1, 2, false]]);
  });

  test("parts keep their identity through a whole replacement and a new attach", async () => {
    const { session, host } = start();
    await host.hello({ ops: [message(1, "a")] });
    const read = () => session.documents.get("default", ["m"]);
    const [state, first] = [session.state, read()];
    await host.packet({ ops: [{ op: "replace", doc: 1, path: [], value: message(1, "ab").value }] });
    const second = read();
    expect(second.parts[1].text).toBe("ab");
    expect(second.parts[0]).toBe(first.parts[0]);
    await host.drop();
    await host.hello({ ops: [message(5, "ab")] });
    expect(read()).toBe(second);
    expect(session.state).toBe(state);
  });

  test("a second hello is a fresh attach", async () => {
    const { session, host, call } = start({ context: { default: { a: 1 } } });
    await host.hello({ ops: [message(1, "a")] });
    call("a");
    await drain();
    host.sent();
    await host.hello({ seq: 1 });
    expect(session.documents.get("default", ["m"])).toBeUndefined();
    expect(host.last.frames).toMatchObject([{ ctx: [{ value: { a: 1 } }] }, { cmd: [{ seq: 1 }] }]);
  });
});

describe("context", () => {
  const ctx = (value) => [{ protocol: "default", value }];

  test("it waits for the hello of an unknown host, and rides the first message after that", async () => {
    const { session, host } = start({ context: { default: { page: 1 } } });
    await host.hello();
    expect([host.last.request.ctx, host.last.frames]).toEqual([undefined, [{ ctx: ctx({ page: 1 }) }]]);
    session.setContext("default", { page: 2 });
    session.setContext("default", { page: 2 });
    expect(host.last.frames).toHaveLength(2);
    await host.drop();
    await host.hello();
    expect([host.last.request.ctx, host.last.frames]).toEqual([ctx({ page: 2 }), []]);
  });

  test("a host that turns out older is attached to again without it", async () => {
    const { session, host, runtime } = start({ context: { default: { page: 1 } } });
    await host.hello();
    await host.drop();
    await host.packet({ fin: { reason: "protocol-error" } });
    await runtime.advance(1500);
    await host.hello({ version: "2026-09-13" });
    expect([session.connection.status, host.last.request.ctx, host.last.frames]).toEqual(["connected", undefined, []]);
  });

  test("the older wire takes it on the context lane", async () => {
    const { host } = start({ context: { default: { at: new Date(0) } } });
    const version = "2026-09-13";
    await host.hello({ version, lanes: [{ name: "default/context", version, seq: 0, record: "ephemeral" }] });
    const [params, meta] = [[{ at: "1970-01-01T00:00:00.000Z" }], [{ path: [0, "at"], type: "date" }]];
    expect(host.last.frames).toEqual([{ cmd: [{ seq: 1, protocol: "default/context", method: "set", params, meta }] }]);
  });

  test("an owner can withdraw what the host objected to", async () => {
    const recoverContext = () => !session.setContext("default", {});
    const { session, host } = start({ context: { default: { at: "unknown" } }, recoverContext });
    await host.hello();
    await host.packet({ fin: { reason: "protocol-error" } });
    expect([session.connection.status, host.last.request.ctx]).toEqual(["connecting", ctx({})]);
  });

  test("one that cannot be sent is refused at once", () => {
    const { session } = start();
    expect(() => session.setContext("default", { text: "x".repeat(70_000) })).toThrow("64 KiB");
    expect(() => session.setContext("default", [])).toThrow("plain object");
  });
});
