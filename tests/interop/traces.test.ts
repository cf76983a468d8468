import { describe, expect, onTestFinished, test } from "vitest";
import { LIST_PROTOCOL, THREAD_PROTOCOL } from "../../lib/agent/protocol.ts";
import { Session } from "../../lib/statewire/client/session.ts";
import { DEFAULT_OFFER } from "../../lib/statewire/wire/negotiation.ts";
import { decodeValue } from "../../lib/statewire/wire/value.ts";
import { drain, FakeRuntime } from "../support/fake-runtime.ts";
import { ScriptedTransport, watch } from "../support/scripted-transport.ts";
import { hasFixtures, readFixture, readFixtureLines } from "../support/shared.ts";

const TRACES = {
  document: DEFAULT_OFFER,
  reconnect: DEFAULT_OFFER,
  turns: THREAD_PROTOCOL,
  "approval-failure": THREAD_PROTOCOL,
  "queue-stop": THREAD_PROTOCOL,
  windows: THREAD_PROTOCOL,
  "thread-2026-09-13": THREAD_PROTOCOL,
  "thread-list": LIST_PROTOCOL,
};
const FINAL = ["result", "rejected", "failed", "crashed", "expired"];
const nameOf = ({ protocol, seq }) => `${protocol} ${seq}`;

describe.skipIf(!hasFixtures)("recorded traffic of upstream's host", () => {
  test.each(Object.entries(TRACES))("%s: the same statements, verdicts and documents", async (trace, offer) => {
    const [runtime, host, end] = [new FakeRuntime(), new ScriptedTransport(), new AbortController()];
    const session = new Session({ transport: host, runtime, offers: [offer] }, end.signal);
    onTestFinished(() => end.abort());
    const [calls, counts, verdicts] = [new Map(), {}, {}];

    for (const { dir, data } of readFixtureLines(`statewire/${trace}.jsonl`)) {
      if (dir === "in") {
        await host.packet(data);
        await runtime.advance(data.syn?.retry ?? 0);
        for (const answer of data.cmd ?? []) if (FINAL.includes(answer.type)) verdicts[nameOf(answer)] ??= answer.type;
        continue;
      }
      if (data.headers && session.hello) session.reconnect();
      for (const statement of data.cmd ?? []) {
        const { protocol, seq, method, params, meta } = statement;
        // The recording also holds resends, which are the session's business, and a gap made on purpose.
        if (seq !== (counts[protocol] ?? 0) + 1) continue;
        counts[protocol] = seq;
        calls.set(nameOf(statement), {
          statement,
          seen: watch(session.invoke(protocol, method, decodeValue(params, meta))),
        });
      }
      await drain();
    }

    const sent = host.attaches.flatMap(({ frames }) => frames.flatMap(({ cmd }) => cmd));
    for (const statement of sent) expect(statement).toEqual(calls.get(nameOf(statement)).statement);
    expect(new Set(sent.map(nameOf))).toEqual(new Set(calls.keys()));
    const fates = [...calls].map(([name, { seen }]) => [
      name,
      seen.now === "pending" ? seen.now : (seen.now.fate ?? "result"),
    ]);
    expect(Object.fromEntries(fates)).toEqual(verdicts);

    const documents = [...session.documents.mounted.values()].map(({ main, ...rest }) => ({
      ...rest,
      main: main || undefined,
    }));
    const expected = JSON.parse(readFixture("statewire/expected.json"))[trace];
    expect(new Set(JSON.parse(JSON.stringify(documents)))).toEqual(new Set(expected));
  });
});

const received = hasFixtures ? JSON.parse(readFixture("statewire/values.json")).received.cases : [];

describe.skipIf(!hasFixtures)("upstream's vectors of received values", () => {
  test.each(received)("$name", async ({ json, value, error }) => {
    const [host, end] = [new ScriptedTransport(), new AbortController()];
    const session = new Session({ transport: host, runtime: new FakeRuntime() }, end.signal);
    onTestFinished(() => end.abort());
    const call = watch(session.invoke("default", "read", []));
    await host.hello();
    const ops = `[{"op":"replace","path":["v"],"value":${json}},{"op":"mount","doc":1,"protocol":"default","key":["k"],"value":${json}}]`;
    host.last.events.packet(`{"ops":${ops},"cmd":[{"protocol":"default","seq":1,"type":"result","payload":${json}}]}`);
    await drain();
    if (error) expect(session.connection.reason).toBe("protocol-error");
    else
      expect([session.state.v, session.documents.get("default", ["k"]), call.now.result]).toEqual(Array(3).fill(value));
  });
});
