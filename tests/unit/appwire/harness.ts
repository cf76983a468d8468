import { onTestFinished } from "vitest";
import { createHubDriver } from "../../../lib/appwire/driver/driver.ts";
import { FakeHub } from "../../support/fake-hub/hub.ts";
import { FakeRuntime } from "../../support/fake-runtime.ts";
import { HubThread } from "../../support/hub-thread.ts";

export const ADDRESS = "http://hub.test";

/** A fake hub, and the driver on it. `settle` gives every retry time to run. */
export function world({ seed = 1, ...options } = {}) {
  const runtime = new FakeRuntime(seed);
  const hub = new FakeHub(runtime, options);
  const driver = createHubDriver(hub.environment());
  const connection = { id: "hub", kind: "evener", name: "Hub", address: ADDRESS, token: hub.token };
  const connect = (signal) => driver.connect({ ...connection }, signal);
  const settle = (ms = 15_000) => runtime.advance(ms);
  return {
    runtime,
    hub,
    driver,
    connection,
    connect,
    settle,
    async open(thread) {
      const opened = await HubThread.open(connect, runtime, thread);
      onTestFinished(() => opened.close());
      await settle();
      return opened;
    },
    /** The outcome of `promise`, which needs time to pass. */
    async done(promise) {
      promise.catch(() => {});
      await settle();
      return promise;
    },
    applied: () => hub.state.applied.map(({ method }) => method),
    sent: (method) => hub.requests.filter((request) => request.method === method).map(({ params }) => params),
  };
}

/** An open thread. `begin` sends a message, and returns its turn for the test to play. */
export async function openThread({ session: fields, messages = 0, ...options } = {}) {
  const context = world(options);
  const session = context.hub.addSession(fields).seed(messages);
  const thread = await context.open({ id: session.ref });
  async function begin(text = "first") {
    const turn = context.hub.next();
    await thread.send(text);
    return context.done(turn);
  }
  return { ...context, session, thread, begin };
}

export const QUESTIONS = [
  {
    header: "Database",
    question: "Which one?",
    options: [
      { label: "Postgres", description: "Big" },
      { label: "SQLite", detail: "Small" },
    ],
  },
];
