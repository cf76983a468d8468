import "fake-indexeddb/auto";
import { setMaxListeners } from "node:events";
import { IDBFactory } from "fake-indexeddb";
import { onTestFinished, vi } from "vitest";
import { ThreadHost } from "../../lib/agent/thread-host.ts";
import { openSqliteStore } from "../../lib/hosts/node/sqlite.ts";
import { textOf } from "../../lib/model/message.ts";
import { ProblemError } from "../../lib/model/problem.ts";
import { APP_PORT, THREAD_PORT_PREFIX, VIEW_PROTOCOL } from "../../lib/model/view.ts";
import { Cell } from "../../lib/model/watchable.ts";
import { Session } from "../../lib/statewire/client/session.ts";
import { inProcessTransport } from "../../lib/statewire/transports/in-process.ts";
import { harnessBackend } from "../../lib/worker/backends/statewire/backend.ts";
import { statewireDriver } from "../../lib/worker/backends/statewire/driver.ts";
import { bootWorker } from "../../lib/worker/worker.ts";
import { manualAgent, userMessage } from "./agent-thread.ts";
import { FakeLocks } from "./fake-locks.ts";
import { FakeRuntime } from "./fake-runtime.ts";

// Node warns of an eleventh listener on a signal, and a browser does not.
setMaxListeners(0);

export const HOST = { kind: "statewire", name: "Host", address: "localhost:1/threads", token: "secret" };
export const MODEL = { kind: "openai", name: "Model", address: "localhost:2", model: "manual" };

/** The real thread host, behind sockets in memory that can be cut. */
async function threadServer(runtime, agent) {
  const store = await openSqliteStore(":memory:");
  const server = { up: true, token: HOST.token, sockets: new Set() };
  const authorize = ({ headers }) => {
    if (headers.authorization !== `Bearer ${server.token}`) throw new Response(null, { status: 401 });
  };
  const host = new ThreadHost({ store, agent, runtime, authorize });
  onTestFinished(() => host.close().then(store.close));

  server.host = host;
  server.fetch = async () => (server.up ? new Response(null, { status: 404 }) : Promise.reject(new TypeError("down")));
  server.dial = (address, _, events) => {
    const url = new URL(address);
    const [, list, id, end] = url.pathname.split("/");
    const later = (event) => queueMicrotask(() => server.sockets.has(socket) && event());
    const drop = () => server.sockets.delete(socket) && connection?.close();
    const cut = () => later(() => [drop(), events.close()]);
    const socket = { id: end && id, cut, send: (text) => later(() => connection?.message(text)), close: drop };
    server.sockets.add(socket);
    const engine = server.up && list === "threads" && (end ? host.thread(id) : host.list);
    const send = (text) => later(() => events.message(text));
    const connection = engine ? engine.connect(url.searchParams.get("client"), { send, close: cut }) : undefined;
    if (connection) later(events.open);
    else cut();
    return socket;
  };
  server.stop = () => {
    server.up = false;
    for (const socket of server.sockets) socket.cut();
  };
  return server;
}

/** Our thread host in the worker, as a model connection has it, on the test's agent. */
function localDriver(runtime, agent, store) {
  return {
    local: true,
    setup: ["model", "system"],
    capabilities: ["send", "text-files", "rename", "archive", "delete"],
    probe: async ({ address }) => ({ address, models: [{ id: "manual" }] }),
    connect({ id }, signal) {
      const host = new ThreadHost({ store: store.localThreads(id), agent, runtime, onError() {} });
      const transport = (threadId) => inProcessTransport(() => (threadId ? host.thread(threadId) : host.list));
      return { ...harnessBackend({ runtime, transport }, signal), restore: (...args) => host.restore(...args) };
    },
  };
}

/** What the browser would show, which outlives each worker. */
function fakePlatform() {
  const platform = {
    notified: [],
    notifications: new Set(),
    selection: "selected",
    hasPermission: async (origins) => origins.every((origin) => origin.includes("//localhost/")),
    keepAwake: (awake) => Object.assign(platform, { awake }),
    wakeEvery: (alarmMs) => Object.assign(platform, { alarmMs }),
    showBadge: (badge) => Object.assign(platform, { badge }),
    showTarget: (target) => Object.assign(platform, { target }),
    async notify(need) {
      platform.notified.push(need);
      platform.notifications.add(need.id);
    },
    withdraw: (id) => platform.notifications.delete(id),
    capture: async () => [{ name: "Selection", blob: new Blob([platform.selection], { type: "text/markdown" }) }],
    recorder: { tabs: new Cell([]), record: async () => {} },
  };
  return platform;
}

/** Waits for a state, while the fake clock stands still. */
export const until = (check) => vi.waitUntil(check, { timeout: 30_000, interval: 1 });

/** A profile with the worker's core running on it, a thread host to connect to, and views to open. */
export async function browser({ drivers = () => ({}) } = {}) {
  const runtime = new FakeRuntime();
  const agent = manualAgent();
  const server = await threadServer(runtime, agent);
  const [indexedDB, locks, platform] = [new IDBFactory(), new FakeLocks(), fakePlatform()];
  const views = new Set();
  let life;

  async function view(name, context = {}) {
    const closing = new AbortController();
    const packets = [];
    const connect = (_, socket) =>
      rig.worker.connect(name, { ...socket, send: (text) => [packets.push(text), socket.send(text)] });
    const transport = inProcessTransport(() => ({ connect }));
    const session = new Session({ runtime, transport, context: { [VIEW_PROTOCOL]: context } }, closing.signal);
    const states = [];
    session.subscribe(() => session.state && session.state !== states.at(-1) && states.push(session.state));
    views.add(closing);
    await until(() => session.state);
    const call = (method, params = {}) =>
      session.invoke(VIEW_PROTOCOL, method, [params]).catch((error) => {
        const { code, detail } = error.failure?.payload ?? {};
        throw code ? new ProblemError(code, detail) : error;
      });
    return {
      packets,
      states,
      call,
      get state() {
        return session.state;
      },
      get texts() {
        return session.state.messages.map(textOf);
      },
      send: (text, { id = text, parts, ...terms } = {}) =>
        call("run/send", { runId: "r", message: userMessage(id, text, parts && { parts }), offerId: id, ...terms }),
      setContext: (value) => session.setContext(VIEW_PROTOCOL, value),
      close: () => closing.abort(),
    };
  }

  const rig = {
    runtime,
    agent,
    server,
    platform,
    indexedDB,
    app: (context) => view(APP_PORT, context),
    thread: (key, context) => view(THREAD_PORT_PREFIX + key, context),
    closeViews() {
      for (const closing of views) closing.abort();
    },
    /** Ends the worker and its views, if there is one, and starts another. */
    async boot() {
      rig.closeViews();
      life?.abort();
      life = new AbortController();
      platform.awake = false;
      const network = { runtime, dial: server.dial, fetch: server.fetch };
      rig.worker = await bootWorker({
        ...{ runtime, indexedDB, locks, platform, signal: life.signal },
        drivers: (store) => ({
          statewire: statewireDriver(network),
          openai: localDriver(runtime, agent, store),
          ...drivers(),
        }),
      });
    },
    /** Waits for a state, moving the fake clock in small steps. */
    eventually: (check, stepMs = 50) => until(async () => check() || (await runtime.advance(stepMs))),
    /** Moves the fake clock until `promise` has settled. */
    async ticking(promise) {
      let settled;
      void Promise.allSettled([promise]).then(() => {
        settled = true;
      });
      await rig.eventually(() => settled);
      return promise;
    },
    /** Saves a connection and opens the thread that it begins with. */
    async connected(input = HOST) {
      const app = await rig.app({ threads: { limit: 50, archived: false } });
      const { id } = await app.call("connection/save", input);
      const key = app.state.current;
      return { app, id, key, panel: await rig.thread(key) };
    },
    /** Answers the agent's `nth` turn, once it has begun. */
    async reply(nth, text) {
      await rig.eventually(() => agent.turns.length >= nth);
      agent.turns[nth - 1].write("text", text);
      agent.turns[nth - 1].end();
    },
  };
  onTestFinished(() => [rig.closeViews(), life.abort()]);
  await rig.boot();
  return rig;
}
