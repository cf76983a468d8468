import { backoffMs } from "../../io/backoff.ts";
import { anyChange } from "../../io/signals.ts";
import type { Problem } from "../../model/problem.ts";
import { Cell } from "../../model/watchable.ts";
import type { Dialect, Folded, Transcript } from "../dialect.ts";
import { AppwireError, hubProblem } from "../error.ts";
import { acquireThreadSubscription, type ThreadSubscription } from "../subscription.ts";
import { instanceOf, isDormant } from "../thread/summary.ts";
import type { Hello, Notification, PageResult, ReadResult, Thread } from "../wire.ts";
import { foldFields, withUnannounced } from "./fields.ts";
import type { Hub } from "./hub.ts";
import { refresher } from "./refresher.ts";
import { type InTransit, Waiting } from "./waiting.ts";

const READ_RETRY = { firstMs: 500, maxMs: 15_000 };
/** A daemon that cannot be reached looks like one that never was, so a session is gone only after this many reads. */
const READS_UNTIL_GONE = 3;
const GLANCE_REST_MS = 500;
/** How long an accepted message may go unrecorded before a read asks what became of it. */
const DOUBT_MS = 1000;

/** What a hub last said of a thread. It outlasts the connection that it came on. */
export type Snapshot = {
  readonly thread: Thread;
  readonly transcript: Transcript;
  readonly dialect: Dialect;
  readonly bootGeneration?: string;
};

/** Keeps one thread read and subscribed, across resyncs, restarts and reconnects. */
export class Session {
  readonly ref: string;
  snapshot: Snapshot | undefined;
  waiting = new Waiting();
  /** Why the thread cannot be read. */
  problem: Problem | undefined;
  /** A passing condition. */
  notice: Problem | undefined;
  /** What each instance became when it was resumed from here. A resume is not a clear. */
  resumedAs = new Map<string, string>();
  readonly #changes = new Cell(0);
  readonly #hub: Hub;
  readonly #signal: AbortSignal;
  readonly #lease: ThreadSubscription;
  readonly #changed: (kind: "grew" | "changed") => void;
  /** This connection's, which becomes the snapshot's with its first read. */
  #next: Pick<Snapshot, "transcript" | "dialect"> | undefined;
  /** The read under way, or waiting to be tried again. */
  #reading: object | undefined;
  #readOn: Hello | undefined;
  #isPaging = false;
  #failures = { read: 0, page: 0 };
  readonly #timers = new Map<string, () => void>();
  readonly #glance: () => void;

  constructor(hub: Hub, ref: string, changed: (kind: "grew" | "changed") => void, signal: AbortSignal) {
    this.ref = ref;
    this.#hub = hub;
    this.#signal = signal;
    this.#changed = (kind) => void (signal.aborted || changed(kind));
    this.#lease = acquireThreadSubscription(hub.client, ref);
    this.#glance = refresher(hub.runtime, GLANCE_REST_MS, signal, () => this.#readFields());
    const end = () => {
      for (const cancel of this.#timers.values()) cancel();
      this.#lease.release();
    };
    signal.addEventListener("abort", end, { once: true });
    const connected = (dialect: Dialect) => {
      this.#next = { dialect, transcript: dialect.transcript() };
      this.#failures = { read: 0, page: 0 };
      this.refresh();
    };
    hub.listen({ connected, notified: (notification) => this.#fold(notification) }, signal);
  }

  /** The snapshot, if it is of this connection and no read is due. Only this is safe to send by. */
  get current(): Snapshot | undefined {
    return this.#hub.dialect && this.isRead && !this.#reading && !this.problem ? this.snapshot : undefined;
  }

  /** Whether the thread has been read since the last handshake. */
  get isRead(): boolean {
    return this.#readOn === this.#hub.hello;
  }

  get isGone(): boolean {
    return this.problem?.code === "thread-gone" && !this.#reading;
  }

  /** Resolves with nothing if the thread is gone, or the session has ended. */
  async whenCurrent(): Promise<Snapshot | undefined> {
    while (!this.current && !this.isGone && !this.#signal.aborted) await anyChange([this.#changes], this.#signal);
    return this.current;
  }

  shows(messageId: string): boolean {
    return this.snapshot?.transcript.holds(messageId) === true || this.waiting.find(messageId) !== undefined;
  }

  /** Whether the thread has not been cleared since it was the instance `id`. */
  isInstance(id: string): boolean {
    const thread = this.snapshot?.thread;
    return thread !== undefined && (id === thread.id || [id, this.resumedAs.get(id)].includes(instanceOf(thread)));
  }

  /** Shows a message that the hub has given a receipt for. */
  accept(entry: InTransit): void {
    this.waiting.accept(entry);
    this.#doubt();
    this.#publish();
  }

  withdraw(messageId: string): void {
    this.waiting.forget(messageId);
    this.#publish();
  }

  warn(notice: Problem): void {
    this.notice = notice;
    this.#publish();
  }

  /** Applies a change that the hub has confirmed and may not announce. */
  confirm(notification: Notification): void {
    this.#fold({ ...notification, params: { ...notification.params, ref: this.ref } } as Notification);
  }

  refresh(): void {
    void this.#read(true);
  }

  async loadOlder(): Promise<void> {
    const transcript = this.current?.transcript;
    if (!transcript?.hasOlder || this.#isPaging) return;
    this.#isPaging = true;
    const { params, take } = transcript.older();
    const folded = await this.#hub
      .request<PageResult>("thread/turns/list", { ...params, ref: this.ref })
      .then(
        take,
        (error): Folded =>
          error instanceof AppwireError && error.info === "transcriptItemCursorStale" ? "stale" : "ignored",
      );
    const resume = () => {
      this.#isPaging = false;
      if (folded === "stale") this.refresh();
      else this.#publish();
    };
    this.#failures.page = folded === "changed" ? 0 : this.#failures.page + 1;
    if (this.#failures.page === 0) resume();
    else this.#after("page", backoffMs(this.#hub.runtime, READ_RETRY, this.#failures.page), resume);
  }

  async #read(includeTurns: boolean): Promise<void> {
    const next = this.#next;
    if (!next || !this.#hub.dialect || this.#signal.aborted) return;
    this.#timers.get("read")?.();
    const mark = this.waiting.mark();
    const reading = includeTurns ? next.transcript.read() : { params: { includeTurns }, take: () => "changed" };
    this.#reading = reading;
    const onResult = (result: ReadResult) => {
      if (this.#reading !== reading) return;
      if (reading.take(result) === "changed") this.#take({ ...next, ...result }, mark, includeTurns);
      else this.#readAgain();
    };
    try {
      await this.#lease.read(reading.params, { onResult });
    } catch (error) {
      if (this.#reading === reading) this.#readFailed(error, includeTurns);
    }
  }

  #take(
    { thread: { turns: _turns, ...thread }, transcript, dialect, bootGeneration }: Snapshot,
    mark: number,
    hasHistory: boolean,
  ): void {
    const before = this.snapshot;
    if (before && before.thread.id !== thread.id) this.waiting = new Waiting();
    // A saved thread reads as having no queue, though its queue comes back with its daemon.
    if (!isDormant(thread)) this.waiting.replace(thread.evener.queue ?? {}, thread.evener.pendingMutations ?? [], mark);
    this.snapshot = {
      thread,
      transcript: hasHistory ? transcript : (before?.transcript ?? transcript),
      dialect,
      bootGeneration,
    };
    if (hasHistory && (this.notice?.code === "retrying" || before?.thread.status.type !== thread.status.type))
      this.notice = undefined;
    this.#readOn = this.#hub.hello;
    this.#reading = this.problem = undefined;
    this.#failures.read = 0;
    this.#publish();
  }

  #readFailed(error: unknown, includeTurns: boolean): void {
    const info = error instanceof AppwireError ? error.info : undefined;
    if (info === "transcriptHistoryFailed" && includeTurns) {
      this.#next?.transcript.abandonHistory?.();
      this.notice = { code: "agent-warning", detail: hubProblem(error).detail };
      return void this.#read(false);
    }
    const problem = hubProblem(error);
    const isMissing = info === "sessionUnavailable" || info === "resourceNotFound";
    if (problem.code === "thread-gone" || (isMissing && this.#failures.read + 1 >= READS_UNTIL_GONE)) {
      this.problem = { code: "thread-gone" };
      this.#reading = undefined;
    } else {
      const willPass = isMissing || !(error instanceof AppwireError) || error.data.retryDisposition === "automatic";
      if (!willPass) this.problem = problem;
      this.#readAgain();
    }
    this.#publish();
  }

  #readAgain(): void {
    this.#after("read", backoffMs(this.#hub.runtime, READ_RETRY, ++this.#failures.read), () => this.refresh());
  }

  /** Usage is never announced, and neither, on some hubs, is the start or end of a daemon. */
  async #readFields(): Promise<void> {
    if (this.isGone) return this.refresh();
    if (!this.current) return;
    const read = await this.#hub.readFields(this.ref);
    const held = this.current;
    if (!held) return;
    const isAsHeld = read && isDormant(read) === isDormant(held.thread) && instanceOf(read) === instanceOf(held.thread);
    if (!isAsHeld) return this.refresh();
    this.snapshot = { ...held, thread: withUnannounced(held.thread, read) };
    this.#publish();
  }

  #fold(notification: Notification): void {
    const { method, params } = notification;
    if (method === this.#next?.dialect.listChanged) this.#glance();
    if (params.ref !== this.ref || !this.#next) return;
    const folded = this.#next.transcript.fold(notification);
    const endsRetry = this.notice?.code === "retrying" && folded !== "ignored" && !/reset|end$/.test(method);
    if (endsRetry) this.notice = undefined;
    if (folded === "grew" && !endsRetry) this.#changed("grew");
    else if (folded === "stale" || method === "thread/started" || method === "thread/closed") this.refresh();
    else this.#foldBeside(notification);
  }

  /** What a notification says of all but the transcript. */
  #foldBeside(notification: Notification): void {
    if (!this.snapshot) return;
    const { method, params } = notification;
    this.snapshot = { ...this.snapshot, thread: foldFields(this.snapshot.thread, notification) };
    if (method === "thread/queueChanged") {
      this.waiting.setQueue(params.queue ?? {});
      this.#doubt();
    } else if (method === "thread/status/changed") {
      if (params.status.type === "active") this.notice = undefined;
      else this.#glance();
      this.#doubt();
    } else if (method === "evener/thread/modelRetry") {
      const count = `${params.attempt}/${params.maxAttempts}`;
      this.notice = { code: "retrying", detail: params.message ? `${count}: ${params.message}` : count };
    } else if (method === "warning" && params.message !== "context canceled") {
      this.notice = { code: "agent-warning", detail: params.message ?? params.title };
    }
    this.#publish();
  }

  #doubt(): void {
    this.#after("doubt", DOUBT_MS, () => {
      // A steer waits for the running turn's next round, however long that takes.
      const steers = this.snapshot?.thread.status.type === "active" ? [] : (["steer"] as const);
      if (this.waiting.inTransit("start", "queue", "leaving", ...steers).length > 0) this.refresh();
    });
  }

  #publish(): void {
    this.waiting.forgetRecorded((id) => this.snapshot?.transcript.holds(id) ?? false);
    this.#changed("changed");
    this.#changes.set(this.#changes.get() + 1);
  }

  #after(name: string, ms: number, callback: () => void): void {
    this.#timers.get(name)?.();
    if (!this.#signal.aborted) this.#timers.set(name, this.#hub.runtime.after(ms, callback));
  }
}
