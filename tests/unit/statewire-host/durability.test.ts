import { describe, expect, test, vi } from "vitest";
import { drain } from "../../support/fake-runtime.ts";
import { attach, counterHost, gate, memoryClients, statement } from "./peer.ts";

const asUser = (user) => ({ headers: { user } });
const authorize = ({ headers }) => ({ user: headers.user });

describe("a client store", () => {
  test("saves before a command runs or is acknowledged, and frames that wait share a write", async () => {
    const clients = memoryClients();
    const { host, document } = counterHost({ clients });
    const peer = await attach(host);
    const disk = gate();
    const save = vi.spyOn(clients, "save").mockReturnValueOnce(disk.promise);
    for (const seq of [1, 2, 3]) await peer.call(seq, "add");
    expect([peer.log, document.value.count]).toEqual([[], 0]);
    disk.open();
    await drain();
    expect(save.mock.calls.map(([[{ lanes }]]) => lanes.default)).toEqual([1, 3]);
    expect(peer.answers.flatMap(({ payload }) => payload ?? [])).toEqual([1, 2, 3]);
  });

  test("a hello counts only the commands that a crash would keep", async () => {
    const clients = memoryClients();
    const { host } = counterHost({ clients });
    const peer = await attach(host, "c");
    const disk = gate();
    vi.spyOn(clients, "save").mockReturnValueOnce(disk.promise);
    await peer.call(1, "add");
    expect((await attach(host, "c")).hello.protocols[0].seq).toBe(0);
    disk.open();
    await drain();
    expect((await attach(host, "c")).hello.protocols[0].seq).toBe(1);
  });

  test("a failed save rejects as unavailable, with no dur", async () => {
    const clients = memoryClients();
    const { host, document } = counterHost({ clients });
    const peer = await attach(host);
    vi.spyOn(clients, "save").mockRejectedValueOnce(new Error("disk"));
    await peer.call(1, "add");
    expect(peer.answers).toMatchObject([{ type: "rejected", code: "unavailable" }]);
    await peer.call(2, "add");
    expect(document.value.count).toBe(1);
  });

  test("after a restart a resend is expired, and the id is still its first identity's", async () => {
    const clients = memoryClients();
    const first = counterHost({ clients, authorize });
    await (await attach(first.host, "c", asUser("ann"))).call(1, "add");
    await first.host.dispose();

    const { host, document } = counterHost({ clients, authorize });
    const thief = await attach(host, "c", asUser("bob"));
    expect([thief.packets.length, thief.fin.reason, thief.closeCode]).toEqual([1, "forbidden", 1008]);
    const peer = await attach(host, "c", asUser("ann"));
    await peer.call(1, "add");
    expect([peer.hello.protocols[0].seq, peer.log, document.value.count]).toEqual([1, ["1 expired"], 0]);
  });

  test("dispose waits for the last write", async () => {
    const clients = memoryClients();
    const { host } = counterHost({ clients });
    await attach(host);
    const disk = gate();
    vi.spyOn(clients, "save").mockReturnValueOnce(disk.promise);
    const disposed = vi.fn();
    void host.dispose().then(disposed);
    await drain();
    expect(disposed).not.toHaveBeenCalled();
    disk.open();
    await drain();
    expect(disposed).toHaveBeenCalled();
  });

  test("a load that fails ends the attach as an error, never as a new client", async () => {
    const { host } = counterHost({ clients: { ...memoryClients(), load: () => Promise.reject(new Error("disk")) } });
    const peer = await attach(host);
    expect([peer.hello, peer.fin.reason, peer.closeCode]).toEqual([undefined, "error", 1011]);
  });

  test("past clientRecordLimit an idle record is dropped and reloaded, and a live one is kept", async () => {
    const clients = memoryClients();
    const { host } = counterHost({ clients, clientRecordLimit: 1 });
    for (const id of ["live", "idle"]) {
      const peer = await attach(host, id);
      await peer.call(1, "add");
      if (id === "idle") peer.connection.close();
    }
    const load = vi.spyOn(clients, "load");
    for (const id of ["live", "idle"]) expect((await attach(host, id)).hello.protocols[0].seq).toBe(1);
    expect(load.mock.calls).toEqual([["idle"]]);
  });

  test("records idle for clientIdleMs are pruned, but not those of clients that only read", async () => {
    const clients = memoryClients();
    const { host, runtime } = counterHost({ clients, clientIdleMs: 1000 });
    const [gone, reader] = [await attach(host, "gone"), await attach(host, "reader")];
    for (const peer of [gone, reader]) await peer.call(1, "add");
    gone.connection.close();
    await runtime.advance(1001);
    expect((await attach(host, "gone")).hello.protocols[0].seq).toBe(0);
    expect([...clients.records.keys()]).toEqual(["reader"]);
  });
});

describe("a ledger", () => {
  function ledgerHost() {
    const commit = gate();
    const ledger = { load: async () => 4, save: vi.fn() };
    const write = (ctx) => commit.promise.then(ctx.committed);
    return { ...counterHost({}, { ledger, handlers: { write } }), ledger, commit };
  }

  test("never stores a watermark past a command whose effect is not stored, and answers only after it", async () => {
    const { host, ledger, commit } = ledgerHost();
    const peer = await attach(host);
    await peer.send({ cmd: [statement(5, "write"), statement(6, "unknown"), statement(7, "unknown")] });
    await peer.call(6, "unknown");
    expect([peer.log, ledger.save.mock.calls]).toEqual([[], []]);
    commit.open();
    await drain();
    expect(ledger.save.mock.calls).toEqual([["c", "default", 7]]);
    expect(peer.log.toSorted()).toEqual(["5 dur", "5 result", "6 rejected", "7 dur", "7 rejected"]);
  });

  test("a failed save still answers, without dur", async () => {
    const { host, ledger } = ledgerHost();
    ledger.save.mockRejectedValue(new Error("full"));
    const peer = await attach(host);
    await peer.call(5, "unknown");
    expect(peer.log).toEqual(["5 rejected"]);
  });

  test("dispose leaves an uncommitted command unanswered, so that it is sent again", async () => {
    const { host, ledger, commit } = ledgerHost();
    const peer = await attach(host);
    await peer.call(5, "write");
    await host.dispose();
    commit.fail(new Error("closed"));
    await drain();
    expect([peer.log, ledger.save.mock.calls]).toEqual([[], []]);
  });
});
