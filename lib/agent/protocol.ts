/**
 * The harness thread protocols, and what our hosts add to them: extra keys and methods, which other clients
 * ignore. A client imports this file, so it holds only types and constants.
 */
import type { ModelChoice } from "../model/connection.ts";
import { HARNESS_PROTOCOL } from "../model/harness.ts";
import type { Problem } from "../model/problem.ts";
import type { RunsState } from "../model/run.ts";
import type { Activity, Capability, ThreadSettings } from "../model/thread.ts";

export const THREAD_PROTOCOL = { name: HARNESS_PROTOCOL, version: "2026-09-30", minVersion: "2026-09-13" } as const;
export const LIST_PROTOCOL = { name: "harness-sdk-threads", version: "2026-09-13" } as const;

export const CONTEXT_LANE = "harness-sdk/context";

/** What a thread of ours can do, whatever its agent. */
export const RUN_CAPABILITIES: readonly Capability[] = [
  "send",
  "steer",
  "preempt",
  "reorder",
  "continue",
  "edit",
  "reload",
];

export type NamespaceState = {
  readonly status: "idle" | "submitted" | "streaming";
  readonly headId?: string | null;
  readonly title?: string;
  readonly error?: string;
};

/** The main document of a thread. */
export type ThreadDocument = RunsState & {
  readonly threads: Readonly<Record<string, NamespaceState>>;
  /** Ours: what `thread/configure` set. */
  readonly settings?: ThreadSettings;
  /** Ours: a passing condition, such as a model retry. */
  readonly notice?: Problem;
  /** Ours: what the thread and its model can do. It leaves out what only a list can: rename, archive, delete. */
  readonly capabilities?: readonly Capability[];
};

export type Interest = {
  readonly ns: string;
  readonly at?: string;
  readonly before: number;
  readonly after?: number;
  readonly follow?: { readonly before: number };
};

export type Chain = {
  readonly chain: readonly { readonly id: string; readonly siblings: readonly string[] }[];
  readonly more: { readonly before: boolean; readonly after: boolean };
};

/** The main document of the interest lane. Our hosts give an empty chain for an unknown `ns` or `at`. */
export type WindowsDocument = {
  readonly windows: readonly (Interest & Chain & { readonly follows?: Readonly<Record<string, Chain>> })[];
};

export type ListEntry = {
  readonly id: string;
  readonly title?: string;
  readonly status: "regular" | "archived";
  readonly updatedAt: string;
  readonly activity?: Activity;
};

/** The main document of a thread list, newest first. */
export type ListDocument = { readonly threads: readonly ListEntry[] };

/** The list's methods. Each takes one object. */
export type ListMethods = {
  "thread/create"(params: { threadId: string }): void;
  "thread/rename"(params: { threadId: string; title: string }): void;
  "thread/archive"(params: { threadId: string }): void;
  "thread/unarchive"(params: { threadId: string }): void;
  "thread/delete"(params: { threadId: string }): void;
  /** Ours. A failure is a rejection whose payload is a `Problem`. */
  "models/list"(params: object): readonly ModelChoice[];
};
