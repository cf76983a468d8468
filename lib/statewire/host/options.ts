import { type Runtime, systemRuntime } from "../../io/runtime.ts";
import { HEARTBEAT_MS } from "../wire/limits.ts";

const DAY_MS = 86_400_000;

export type SocketHostOptions<Auth = unknown> = {
  /** Gates every attach; header names are in lower case. Refuse by throwing a `Response`, as with status 401 or 403. */
  readonly authorize?: (ctx: { headers: Record<string, string> }) => Auth | Promise<Auth>;
  /** For a socket's first message and its authorization. */
  readonly wsInitTimeoutMs?: number;
  /** How long an authorization lasts before the client must attach again; `null` for ever. */
  readonly maxLeaseLifetimeMs?: number | null;
  /** 0 sends none. */
  readonly heartbeatIntervalMs?: number;
  readonly maxSubscribers?: number;
  readonly maxInflightCommands?: number;
  /** The packets that may wait for a slow reader. */
  readonly streamQueueSize?: number;
  readonly clientRecordLimit?: number;
  readonly clientIdleMs?: number;
  /** Ends every attach with fin `idle` when the work in progress ends. */
  readonly finOnIdle?: boolean;
  /** Hears of handlers, hooks and stores that failed. The default is `console.error`. */
  readonly onError?: (error: unknown) => void;
};

export type ClientWatermarks = {
  readonly id: string;
  readonly touched: number;
  /** The highest admitted `seq` of each durable protocol, running commands included. */
  readonly lanes: Readonly<Record<string, number>>;
  readonly principal: unknown;
};

/** Keeps watermarks across restarts. A command runs only once its own is saved. */
export type ClientStore = {
  load(clientId: string): ClientWatermarks | null | Promise<ClientWatermarks | null>;
  save(records: readonly ClientWatermarks[]): void | Promise<void>;
  /** Deletes the records touched before that time. */
  prune(before: number): void | Promise<void>;
};

export type SocketHostPersistence = {
  readonly clients?: ClientStore;
  /** The home sleeps between events, so no timer watches a lease: it is checked on each frame and packet. */
  readonly hibernatable?: boolean;
};

export type EngineOptions = SocketHostOptions &
  SocketHostPersistence & {
    readonly runtime?: Runtime;
    /** Decides when gathered changes leave. The default is `queueMicrotask`; a later turn merges more of them. */
    readonly defer?: (flush: () => void) => void;
    /** The last connection or running command has ended. */
    readonly onUnused?: () => void;
  };

const POSITIVE = { wsInitTimeoutMs: 5000, clientIdleMs: 30 * DAY_MS };
const COUNTS = { maxSubscribers: 1024, maxInflightCommands: 1024, streamQueueSize: 256, clientRecordLimit: 1024 };

export const DEFAULT_LIMITS = { ...POSITIVE, ...COUNTS };

const isPositive = (value: number) => Number.isFinite(value) && value > 0;

function checked(name: string, value: number, valid: boolean, what: string): number {
  if (!valid) throw new RangeError(`statewire: ${name} must be ${what}`);
  return value;
}

/** The options with their defaults. Throws on a limit that makes no sense. */
export function settingsOf(options: EngineOptions) {
  const limits = { ...DEFAULT_LIMITS };
  for (const name of Object.keys(limits) as (keyof typeof limits)[]) {
    const value = options[name] ?? limits[name];
    limits[name] =
      name in COUNTS
        ? checked(name, value, Number.isInteger(value) && value > 0, "a positive integer")
        : checked(name, value, isPositive(value), "finite and positive");
  }
  const { maxLeaseLifetimeMs: lease = DAY_MS, heartbeatIntervalMs: beat = HEARTBEAT_MS } = options;
  return {
    ...options,
    ...limits,
    maxLeaseLifetimeMs:
      lease === null
        ? Infinity
        : checked("maxLeaseLifetimeMs", lease, isPositive(lease), "finite and positive, or null"),
    heartbeatIntervalMs: checked(
      "heartbeatIntervalMs",
      beat,
      beat === 0 || isPositive(beat),
      "finite and not negative",
    ),
    runtime: options.runtime ?? systemRuntime,
    defer: options.defer ?? ((flush: () => void) => queueMicrotask(flush)),
    onError: options.onError ?? ((error: unknown) => console.error("statewire:", error)),
  };
}

export type Settings = ReturnType<typeof settingsOf>;
