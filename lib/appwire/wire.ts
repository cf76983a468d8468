/**
 * The parts of AppWire that this client reads. A hub omits what is zero, false or empty, and adds fields and enum
 * values without a new version, so every enum is open.
 */

type Open<Known extends string> = Known | (string & {});

export type Hello = {
  readonly protocolVersion: string;
  readonly serverInfo: { readonly name: string; readonly version: string };
  readonly features: { readonly [feature: string]: boolean | undefined };
};

export type Image = {
  readonly mediaType?: string;
  readonly name?: string;
  readonly data?: string;
  readonly url?: string;
};

export type Input =
  | { readonly type: "text"; readonly text: string }
  | ({ readonly type: "image" } & Image)
  | { readonly type: "skill" | "command"; readonly name: string };

export type Position = { readonly entry: number; readonly item: number; readonly sub?: number };

export type Item = {
  readonly type: Open<"userMessage" | "agentMessage" | "reasoning" | "commandExecution" | "steering" | "systemMessage">;
  readonly id: string;
  readonly turnId?: string;
  readonly transcriptKey?: string;
  readonly transcriptEntryIndex?: number;
  readonly position?: Position;
  readonly version?: number;
  readonly roundId?: string;
  readonly status?: string;
  readonly text?: string;
  readonly images?: readonly Image[] | null;
  readonly clientMutationId?: string;
  readonly source?: string;
  readonly steeringKind?: string;
  readonly eventKind?: string;
  readonly description?: string;
  readonly toolName?: string;
  readonly callId?: string;
  readonly argumentsJson?: string;
  readonly output?: string;
  readonly error?: string;
  readonly exitCode?: number;
  readonly completedAtEntry?: number;
  readonly outputImages?: readonly Image[];
  readonly durationMs?: number;
  readonly raw?: unknown;
};

export type Turn = {
  readonly id: string;
  readonly status: Open<"inProgress" | "completed" | "failed" | "interrupted">;
  readonly items?: readonly Item[] | null;
  readonly version?: number;
  readonly error?: { readonly message: string };
};

export type Queue = {
  readonly revision?: number;
  readonly ids?: readonly string[];
  readonly clientMutationIds?: readonly string[];
  readonly texts?: readonly string[];
  readonly preview?: readonly string[];
  readonly commandNames?: readonly (readonly string[] | null)[];
  readonly skillNames?: readonly (readonly string[] | null)[];
};

export type Receipt = {
  readonly clientMutationId: string;
  readonly disposition: "applied" | "replayed";
  readonly projectionState: "pending" | "reflected" | "removed";
  readonly turnId?: string;
};

export type PendingMutation = Omit<Receipt, "disposition"> & {
  readonly method: string;
  readonly input?: readonly Input[];
};

export type Escalation = {
  readonly escalationId: string;
  readonly tool: string;
  readonly deniedPath: string;
  readonly command?: string;
};

export type Caps = { readonly [capability: string]: boolean | undefined };

type Described = { readonly name: string; readonly description?: string };

export type Thread = {
  readonly id: string;
  readonly name?: string;
  readonly preview: string;
  readonly cwd: string;
  readonly projectPath?: string;
  /** Despite its name, the model, with or without `provider/` before it. */
  readonly modelProvider: string;
  /** In seconds. */
  readonly updatedAt: number;
  readonly gitInfo?: { readonly branch?: string };
  readonly status: {
    readonly type: Open<"idle" | "active" | "awaiting" | "systemError" | "closed" | "notLoaded" | "restartRequired">;
  };
  readonly turns?: readonly Turn[] | null;
  readonly evener: {
    readonly ref: string;
    readonly instanceId?: string;
    readonly kind?: string;
    readonly profile?: string;
    readonly capabilities: Caps;
    readonly queue: Queue;
    readonly activeTurnId?: string;
    readonly pendingMutations?: readonly PendingMutation[];
    readonly mutationStateAuthoritative?: boolean;
    readonly resumeRequired?: boolean;
    readonly resumeOnlyFoldable?: boolean;
    readonly contextUsed?: number;
    readonly contextWindow?: number;
    readonly cost?: string;
    readonly askPending?: boolean;
    readonly pendingEscalations?: readonly Escalation[];
    readonly failure?: { readonly title?: string };
    readonly reasoningEffort?: string;
    readonly reasoningEffortLevels?: readonly string[];
    readonly tasks?: { readonly total: number };
    readonly goal?: { readonly objective?: string; readonly status: string } | null;
    readonly diagnostics?: {
      readonly commands?: readonly (Described & { readonly argumentHint?: string })[];
      readonly skills?: readonly (Described & { readonly available?: boolean; readonly userInvocable?: boolean })[];
    };
  };
};

export type Overlay = {
  readonly key: string;
  readonly kind: Open<"stream" | "preview" | "tool" | "notice">;
  readonly item: Item;
  readonly turnId?: string;
  readonly roundId?: string;
  readonly streamId?: string;
  readonly callId?: string;
  readonly historyKey?: string;
  readonly anchor?: Position;
};

/** Which run of a daemon, and which build of its index, a frame comes from. */
export type Generation = {
  readonly bootGeneration?: string;
  readonly epoch?: number;
  readonly snapshot?: { readonly incarnation: string; readonly length?: number };
};

export type ReadResult = Generation & {
  readonly thread: Thread;
  readonly olderCursor?: string;
  readonly overlay?: readonly Overlay[];
};

export type PageResult = Generation & { readonly data: readonly Turn[] | null; readonly nextCursor?: string };

export type WireJob = {
  readonly jobId: string;
  readonly ownerRef?: string;
  readonly status: string;
  readonly description: string;
  readonly command?: string;
  readonly exitCode?: number;
};

export type WireDelegate = {
  readonly delegateId: string;
  readonly childRef: string;
  readonly description?: string;
  readonly task?: string;
  readonly status: string;
  readonly outcome?: string;
};

/** The params of each notification, after its `ref`. */
export type Notifications = {
  "history/updated": Generation & { readonly turns?: readonly Turn[]; readonly items?: readonly Item[] };
  "overlay/upserted": { readonly item: Overlay };
  "overlay/delta": { readonly key: string; readonly field: "text" | "output"; readonly delta: string };
  "overlay/reset": { readonly streamId: string };
  "overlay/end": { readonly roundId: string };
  "evener/thread/resync": Generation;
  "thread/status/changed": Pick<Thread, "status"> &
    Partial<Pick<Thread["evener"], "activeTurnId" | "capabilities" | "askPending">>;
  "thread/queueChanged": { readonly queue: Queue };
  "thread/started": object;
  "thread/closed": object;
  "evener/thread/name/changed": { readonly name: string };
  "thread/model/changed": {
    readonly modelProvider: string;
    readonly model: string;
    readonly reasoningEffortLevels?: readonly string[];
  };
  "thread/model/controlChanged": object;
  "thread/reasoning-effort/changed": { readonly reasoningEffort?: string };
  "evener/thread/modelRetry": { readonly attempt: number; readonly maxAttempts: number; readonly message?: string };
  warning: { readonly message?: string; readonly title?: string };
  "evener/task/updated": object;
  "evener/goal/updated": Pick<Thread["evener"], "goal">;
  "evener/job/started": object;
  "evener/job/finished": object;
  "evener/thread/activity/changed": object;
  "evener/delegate/updated": {
    readonly delegate: { readonly delegateId: string; readonly projectionRevision: number };
  };
  "evener/sandbox/escalation/requested": Escalation;
  "evener/sandbox/escalation/resolved": { readonly escalationId: string };
  "evener/attention/changed": {
    readonly changed: readonly { readonly threadId: string; readonly level: string }[];
  };
};

/** One of a table of notifications. A hub also sends others, which match no case of a `switch`. */
export type Notification<Table = Notifications> = {
  [Method in keyof Table]: { readonly method: Method; readonly params: Table[Method] & { readonly ref?: string } };
}[keyof Table];
