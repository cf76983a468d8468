import { type Runtime, systemRuntime } from "../io/runtime.ts";
import { Serial } from "../io/serial.ts";
import type { ListedThread, Transcript } from "../model/thread.ts";
import { HostEngine } from "../statewire/host/engine.ts";
import type { EngineOptions } from "../statewire/host/options.ts";
import type { Agent } from "./agent.ts";
import { Listing, type RunNews } from "./listing.ts";
import { ledgerOf } from "./service/handlers.ts";
import { listService } from "./service/list-service.ts";
import { ThreadDocuments } from "./service/thread-documents.ts";
import { type LoadedThread, threadService } from "./service/thread-service.ts";
import type { AgentStore } from "./store.ts";
import { sealed } from "./thread/reply.ts";
import { Thread } from "./thread/thread.ts";

const IDLE_MS = 60_000;

export type ThreadHostOptions = Omit<EngineOptions, "clients" | "onUnused"> & {
  /** No other host may use it at the same time. */
  readonly store: AgentStore;
  readonly agent: Agent;
  /** How long a thread with no attach and no run stays loaded. `Infinity` sets no timer, for a home that sleeps. */
  readonly idleMs?: number;
  /** Hears each change of a thread's row: to keep a home awake, or to tell a list that lives in another host. */
  readonly onListed?: (row: ListedThread) => void;
  /** For a host that serves only the list: has the thread's own host `remove` it. The row goes once that is done. */
  readonly onDelete?: (threadId: string) => Promise<void>;
};

type Instance = {
  readonly engine: HostEngine;
  readonly life: AbortController;
  loading?: Promise<LoadedThread>;
  loaded?: LoadedThread;
  running: boolean;
  cancelUnload?: () => void;
};

/** Threads and their list. A home gives it a store, and hands its sockets and requests to the engines. */
export class ThreadHost {
  /** Speaks `harness-sdk-threads`. */
  readonly list: HostEngine;
  readonly #options: ThreadHostOptions;
  readonly #runtime: Runtime;
  readonly #instances = new Map<string, Instance>();
  /** Loading and deleting take turns, so that a thread is never read while it is being removed. */
  readonly #turns = new Serial();
  #listing: Promise<Listing> | undefined;
  #closed = false;

  constructor(options: ThreadHostOptions) {
    this.#options = options;
    this.#runtime = options.runtime ?? systemRuntime;
    const service = listService({
      agent: options.agent,
      ledger: ledgerOf(null, options.store, this.#openListing),
      withListing: (task) => this.#withListing(task),
      evict: options.onDelete ?? ((id) => this.#evict(id)),
    });
    this.list = new HostEngine(service, options);
  }

  /** Speaks `harness-sdk`. Ask again for each connection, since an idle thread's engine is replaced. */
  thread(id: string): HostEngine {
    const instance = this.#instances.get(id) ?? this.#create(id);
    this.#watchIdle(id, instance);
    if (this.#closed) void this.#unload(id);
    return instance.engine;
  }

  /** Makes a new thread of one branch, numbered from 1. */
  restore(id: string, { title, settings, messages }: Transcript): Promise<void> {
    const rows = messages.map((row) => (row.role === "assistant" ? sealed(row, row.status ?? "completed") : row));
    const change = { id, record: { headSeq: rows.length, settings }, messages: rows };
    return this.#withListing((listing) => listing.commit(change, [], () => ({ ...listing.fresh(id), title })));
  }

  /** Lists what another host has heard in `onListed`. News can outlive its thread, so a new row needs `exists`. */
  follow(news: RunNews, exists = async () => true): Promise<void> {
    return this.#withListing(async (listing) => {
      if (listing.row(news.id) || (await exists())) await listing.commit({ id: news.id }, [], listing.following(news));
    });
  }

  /** Ends a thread's run and attaches, and deletes it. */
  remove(id: string): Promise<void> {
    return this.#withListing(async (listing) => {
      await this.#evict(id);
      await listing.remove(id, []);
    });
  }

  /** Stores the live replies as interrupted, and ends every attach. The store is not used once this resolves. */
  async close(): Promise<void> {
    const threads = [...this.#instances.values()].map(({ loaded }) => loaded?.thread);
    await Promise.all(threads.map((thread) => thread?.interrupt()));
    await this.abandon();
  }

  /** Closes without storing anything more, for a store that may be about to go. The next host sees a crash. */
  async abandon(): Promise<void> {
    this.#closed = true;
    const unloads = [...this.#instances.keys()].map((id) => this.#unload(id));
    await Promise.all([...unloads, this.list.dispose(), this.#turns.run(() => {})]);
  }

  readonly #openListing = (): Promise<Listing> => {
    this.#listing ??= Listing.open(this.#options.store, this.#runtime, Boolean(this.#options.onDelete)).catch(
      (error) => {
        this.#listing = undefined;
        throw error;
      },
    );
    return this.#listing;
  };

  #withListing<Result>(task: (listing: Listing) => Result | Promise<Result>): Promise<Result> {
    return this.#turns.run(async () => task(await this.#openListing()));
  }

  #create(id: string): Instance {
    const load = () => {
      instance.loading ??= this.#withListing((listing) => this.#load(id, instance, listing)).catch((error) => {
        instance.loading = undefined;
        throw error;
      });
      return instance.loading;
    };
    const service = threadService(id, ledgerOf(id, this.#options.store, this.#openListing), load);
    const engine = new HostEngine(service, { ...this.#options, onUnused: () => this.#watchIdle(id, instance) });
    const instance: Instance = { engine, life: new AbortController(), running: false };
    this.#instances.set(id, instance);
    return instance;
  }

  async #load(id: string, instance: Instance, listing: Listing): Promise<LoadedThread> {
    const { store, agent, onListed } = this.#options;
    const { signal } = instance.life;
    signal.throwIfAborted();
    let row = listing.row(id);
    const thread = await Thread.load(id, { store, agent, listing, runtime: this.#runtime });
    signal.throwIfAborted();
    const documents = new ThreadDocuments(thread, row?.title, this.#runtime);
    const relist = () => {
      if (row === listing.row(id)) return;
      row = listing.row(id);
      documents.retitle(row?.title);
      if (row) onListed?.(row);
    };
    // Loading may have found the run cut off.
    relist();
    signal.addEventListener("abort", listing.rows.subscribe(relist));
    thread.snapshot.subscribe(() => {
      const running = thread.snapshot.get().run?.status === "running";
      if (running === instance.running) return;
      instance.running = running;
      instance.engine.setBusy(running);
      this.#watchIdle(id, instance);
    });
    instance.loaded = { thread, documents };
    return instance.loaded;
  }

  #watchIdle(id: string, instance: Instance): void {
    const { idleMs = IDLE_MS } = this.#options;
    instance.cancelUnload?.();
    if (idleMs === Infinity || instance.running || instance.life.signal.aborted) return;
    instance.cancelUnload = this.#runtime.after(idleMs, () => {
      if (instance.engine.isUnused) void this.#unload(id);
    });
  }

  #evict(id: string): Promise<void> {
    this.#instances.get(id)?.engine.finish({ reason: "gone" });
    return this.#unload(id);
  }

  async #unload(id: string): Promise<void> {
    const instance = this.#instances.get(id);
    if (!instance) return;
    this.#instances.delete(id);
    instance.life.abort();
    instance.cancelUnload?.();
    await Promise.all([instance.engine.dispose(), instance.loaded?.thread.close()]);
  }
}
