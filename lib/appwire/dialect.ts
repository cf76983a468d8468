/** The seam between the versions of AppWire. Everything outside it is the same in all of them. */
import type { JobOutput } from "../model/work.ts";
import type { RequestOptions } from "./channel.ts";
import type { HubFetch } from "./http.ts";
import type { Caps, Item, Notification, PageResult, ReadResult, Thread, Turn, WireDelegate, WireJob } from "./wire.ts";

/** A turn as it is shown. Each item has a `position`. It keeps its identity until it changes. */
export type ShownTurn = Turn & { readonly items: readonly Item[] };

export type Turns = { readonly length: number; at(index: number): ShownTurn | undefined };

/** `grew`: only the text of an item got longer. `stale`: the thread has to be read again. */
export type Folded = "ignored" | "grew" | "changed" | "stale";

/** A request to make, and what to do with its answer. */
export type Fetch<Result> = { readonly params: object; take(result: Result): Folded };

/** What one connection has told of a thread's transcript. It does no I/O. */
export type Transcript = {
  /** Oldest first. */
  readonly turns: Turns;
  readonly runningTurnId: string | undefined;
  readonly hasOlder: boolean;
  /** Whether the last turn was under way when its daemon ended, so that a resume would run it again. */
  readonly isCutOff: boolean;
  /** Whether the user's message of this id is among the turns. */
  holds(messageId: string): boolean;
  /** Begins a subscribing `thread/read`, which replaces everything held and outdates every earlier fetch. */
  read(): Fetch<ReadResult>;
  /** Goes on without recorded history, which the hub has failed to read. */
  abandonHistory?(): void;
  /** Begins a `thread/turns/list` for the page before the oldest held. */
  older(): Fetch<PageResult>;
  fold(notification: Notification): Folded;
};

export type Rpc = {
  request<Result>(method: string, params: object, options?: RequestOptions<Result>): Promise<Result>;
  readonly http: HubFetch;
};

export type Activity = { readonly jobs: readonly WireJob[]; readonly delegates: readonly WireDelegate[] };

export type SearchResult = {
  readonly [Group in "live" | "past" | "inSessions"]?:
    | readonly { ref: string; title?: string; hits?: readonly { snippet: readonly { text: string }[] }[] }[]
    | null;
};

export type Deletion = { readonly skipped?: readonly { readonly reason: string }[] | null };

export type Dialect = {
  /** The notification that says the list of sessions changed. */
  readonly listChanged: string;
  transcript(): Transcript;
  /** What a thread can do, whether or not a turn runs. */
  capabilities(thread: Thread): Caps;
  /** Whether a question in the transcript can still be open. */
  mayBeAsking(thread: Thread): boolean;
  /** Whether the read that gave `thread` would show a mutation that the hub has accepted. */
  knowsMutations(thread: Thread): boolean;
  /** Whether a refusal with this cause also rules out every earlier attempt with the same id. */
  isRefusalFinal(cause: string | undefined): boolean;
  /** The params of `thread/fork` that name a user's message. */
  forkPoint(rpc: Rpc, thread: Thread, item: Item): Promise<object>;
  /** What `thread/model/set` takes besides the model. */
  modelFence?(thread: { instanceId: string; bootGeneration?: string }, mutationId: string): object;
  activity(rpc: Rpc, ref: string): Promise<Activity>;
  jobOutput(rpc: Rpc, job: { ref: string; jobId: string }, bytes: number): Promise<JobOutput>;
  search(rpc: Rpc, query: string): Promise<SearchResult>;
  delete(rpc: Rpc, ref: string): Promise<Deletion>;
};
