import { backoffMs } from "../io/backoff.ts";
import { delay } from "../io/runtime.ts";
import { childOf } from "../io/signals.ts";
import type { Socket } from "../io/socket.ts";
import type { CaptureKind, PageSource } from "../model/attachment.ts";
import { type Problem, problemOf } from "../model/problem.ts";
import type { ThreadKey } from "../model/thread.ts";
import { APP_PORT, type AppView, type Provision, THREAD_PORT_PREFIX } from "../model/view.ts";
import { bootCore, type WorkerOptions } from "./boot.ts";
import { saveConnection } from "./connections/editing.ts";
import type { Viewer } from "./core.ts";
import { addFromPage, sendSelection } from "./from-page.ts";
import { threadOfNeed } from "./threads/needs.ts";
import { appCommands } from "./views/app-commands.ts";
import { appView } from "./views/app-view.ts";
import { serveView, type ViewPort } from "./views/serve.ts";
import { threadView } from "./views/thread-view.ts";

const BOOT_BACKOFF = { firstMs: 250, maxMs: 5000 };

/** One life of the worker, as the browser's events reach it. It may end at any line. */
export type SidewireWorker = {
  /** Serves one of the extension's own pages. The name is `APP_PORT`, or `THREAD_PORT_PREFIX` and a key. */
  connect(portName: string, socket: Socket): ViewPort;
  /** Tries unreachable servers again: on the alarm, and when the network or a permission changes. */
  wake(): void;
  /** There is a connection. */
  isSetUp(): boolean;
  provision(input: Provision["provision"]): Promise<void>;
  /** Makes the thread of a notification current. */
  openNeed(id: string): Promise<void>;
  /** Resolves with the reason if the selection had to go into the draft instead. */
  sendSelection(source: PageSource): Promise<Problem | undefined>;
  /** A failure shows in the app document. */
  addFromPage(kind: CaptureKind, source: PageSource): Promise<void>;
};

/** With a store that cannot be opened, all that is left is to tell the views why. It never writes. */
function withoutStore({ runtime, signal }: WorkerOptions, error: unknown): SidewireWorker {
  const lists = { connections: [], threads: [], running: [], outbox: [], needs: [], recording: [] };
  const document: AppView = { ...lists, moreThreads: false, problem: problemOf(error) };
  const fail = () => Promise.reject(error);
  const view = (portName: string) => ({
    open: portName === APP_PORT ? async () => {} : fail,
    setContext() {},
    document: () => document,
    commands: {},
  });
  return {
    connect(portName, socket) {
      const life = childOf(signal);
      life.signal.addEventListener("abort", () => signal.aborted && socket.close());
      return serveView({ runtime, report() {} }, socket, life, view(portName));
    },
    wake() {},
    isSetUp: () => false,
    provision: fail,
    openNeed: async () => {},
    sendSelection: fail,
    addFromPage: async () => {},
  };
}

/** A failure to read the store may pass, and alarms could keep this life going for ever, so it boots until it can. */
export async function bootWorker(options: WorkerOptions): Promise<SidewireWorker> {
  const { runtime, signal } = options;
  let worker: SidewireWorker;
  let standIn: AbortController | undefined;

  async function boot(attempt: number): Promise<void> {
    const life = childOf(signal);
    try {
      worker = withStore(await bootCore({ ...options, signal: life.signal }), options);
      // Its views connect again.
      standIn?.abort();
    } catch (error) {
      life.abort();
      standIn ??= childOf(signal);
      worker = withoutStore({ ...options, signal: standIn.signal }, error);
      delay(runtime, backoffMs(runtime, BOOT_BACKOFF, attempt), signal).then(
        () => boot(attempt + 1),
        () => {},
      );
    }
  }

  await boot(1);
  return {
    connect: (portName, socket) => worker.connect(portName, socket),
    wake: () => worker.wake(),
    isSetUp: () => worker.isSetUp(),
    provision: (input) => worker.provision(input),
    openNeed: (id) => worker.openNeed(id),
    sendSelection: (source) => worker.sendSelection(source),
    addFromPage: (kind, source) => worker.addFromPage(kind, source),
  };
}

function withStore({ core, inbox }: Awaited<ReturnType<typeof bootCore>>, options: WorkerOptions): SidewireWorker {
  const { env, views } = core;

  return {
    connect(portName, socket) {
      const life = childOf(env.signal);
      const { signal } = life;
      const viewer: Viewer = {};
      views.add(viewer);
      signal.addEventListener("abort", () => {
        views.delete(viewer);
        env.changed();
      });
      if (portName !== APP_PORT) {
        const key = portName.slice(THREAD_PORT_PREFIX.length) as ThreadKey;
        return serveView(env, socket, life, threadView(core, key, signal));
      }
      core.retry();
      const commands = appCommands(core, inbox, options.startPairing, signal);
      return serveView(env, socket, life, { ...appView(core, inbox, viewer, signal), commands });
    },
    wake() {
      core.retry();
      core.connections.checkPermissions().catch(env.report);
    },
    isSetUp: () => core.connections.all.length > 0,
    async provision(input) {
      await saveConnection(core, input, "send");
    },
    async openNeed(id) {
      const key = threadOfNeed(id);
      if (key) await core.current.open(key).catch(env.report);
    },
    sendSelection: (source) => sendSelection(core, source),
    addFromPage: (kind, source) => addFromPage(core, kind, source).catch(env.report),
  };
}
