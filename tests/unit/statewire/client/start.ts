import { onTestFinished } from "vitest";
import { Outbox } from "../../../../lib/outbox/outbox.ts";
import { Session } from "../../../../lib/statewire/client/session.ts";
import { FakeRuntime } from "../../../support/fake-runtime.ts";
import { ScriptedTransport, watch } from "../../../support/scripted-transport.ts";

let seed = 0;

/** A session on a fake clock, whose host is the test. */
export function start({ storage, ...options } = {}) {
  const [runtime, host, end] = [new FakeRuntime(++seed), new ScriptedTransport(), new AbortController()];
  const outbox = storage && new Outbox(storage, runtime);
  const session = new Session({ transport: host, runtime, outbox, ...options }, end.signal);
  onTestFinished(() => end.abort());
  const call = (method, ...params) => watch(session.invoke("default", method, params));
  return { session, runtime, host, end, outbox, call };
}
