/** Decides which links are open, and with that whether the worker stays awake and when it is woken. */
import type { Server } from "./connections/connections.ts";
import type { Core } from "./core.ts";
import { attach } from "./threads/attach.ts";
import { hasSendable } from "./threads/entries.ts";
import { followList } from "./threads/listing.ts";
import type { Thread } from "./threads/thread.ts";

/** For each connection, so that a server which is down keeps no other waiting. */
export const BACKGROUND_LINKS = 6;

const MINUTE_MS = 60_000;
/** The shortest period that browsers allow an alarm. */
const PROMPT_WAKE_MS = MINUTE_MS / 2;

/** A server that has been away for long is asked less often, which lets the worker sleep in between. */
function wakePeriodMs(awayMs: number): number {
  if (awayMs < 2 * MINUTE_MS) return PROMPT_WAKE_MS;
  return awayMs < 60 * MINUTE_MS ? MINUTE_MS : 2 * MINUTE_MS;
}

export class Scheduler {
  readonly #core: Core;
  readonly #lastTurns = new WeakMap<Thread, number>();
  #turns = 0;
  #awake = false;
  /** `null` until the first run, since an earlier worker may have left an alarm. */
  #periodMs: number | undefined | null = null;

  constructor(core: Core) {
    this.#core = core;
  }

  run(): void {
    const { env, connections, threads, views } = this.#core;
    const viewed = views.size > 0;
    for (const server of connections.all) {
      this.#runList(server, viewed);
      this.#runThreads(server, threads.on(server.connection.id), viewed);
    }
    threads.sweep();

    const tethers = [...connections.all.map(({ list }) => list), ...threads.all.map(({ tether }) => tether)];
    const awake = viewed || tethers.some(({ tied }) => tied.get());
    if (awake !== this.#awake) env.platform.keepAwake(awake);
    this.#awake = awake;
    const periodMs = this.#wakePeriodMs();
    if (periodMs !== this.#periodMs) env.platform.wakeEvery(periodMs);
    this.#periodMs = periodMs;
  }

  #runList(server: Server, viewed: boolean): void {
    const { list, connection } = server;
    if (!list.tied.get()) {
      if (viewed || (connection.watch && !list.parked)) followList(this.#core, server);
      return;
    }
    list.linger(!viewed && !connection.watch);
    list.parked = !viewed && list.expired("patience");
    if (list.parked || list.expired("linger")) list.close();
  }

  #runThreads(server: Server, threads: readonly Thread[], viewed: boolean): void {
    const background: Thread[] = [];
    for (const thread of threads) {
      const { tether } = thread;
      // To close a local thread's link would end its run, and to keep it takes no socket.
      const runsHere = server.driver.local && thread.busy && !tether.parked && !tether.expired("patience");
      const essential = thread.users.size > 0 || runsHere;
      if (!thread.attachable) tether.close();
      else if (!essential) background.push(thread);
      else if (tether.tied.get()) tether.linger(false);
      else attach(thread, server);
    }

    const waiting = background
      .filter((thread) => !thread.tether.tied.get() && !thread.tether.parked && thread.busy)
      .sort((a, b) => (this.#lastTurns.get(a) ?? 0) - (this.#lastTurns.get(b) ?? 0));
    const open = background.filter(({ tether }) => tether.tied.get());
    let free = BACKGROUND_LINKS - open.length;
    for (const { tether, busy } of open) {
      tether.linger(!busy);
      tether.parked = busy && !viewed && tether.expired("patience");
      const yields = waiting.length > free && (!busy || tether.expired("turn"));
      if (!tether.parked && !yields && !tether.expired("linger")) continue;
      tether.close();
      free++;
    }
    for (const thread of waiting.slice(0, Math.max(0, free))) {
      this.#lastTurns.set(thread, ++this.#turns);
      attach(thread, server);
    }
  }

  /** The alarm is set while all is well too: it is what brings back a worker that dies with work left. */
  #wakePeriodMs(): number | undefined {
    const { env, connections, threads, views } = this.#core;
    const watched = connections.all.filter(({ connection }) => connection.watch);
    const periods = watched.map(({ list }) => wakePeriodMs(list.trouble ? Number.POSITIVE_INFINITY : 0));
    for (const { busy, tether, outbox, row } of threads.all) {
      if (!busy) continue;
      const since = hasSendable(outbox.entries) ? outbox.entries.at(-1)?.ts : row?.updatedAt;
      periods.push(wakePeriodMs(tether.trouble ? env.runtime.now() - (since ?? 0) : 0));
    }
    if (periods.length > 0) return periods.reduce((a, b) => Math.min(a, b));
    // Set only after a message's write, it would be missed by a worker that died in between.
    return views.size > 0 || threads.anyInUse ? PROMPT_WAKE_MS : undefined;
  }
}
