import type { ModelChoice } from "./connection.ts";
import type { ThreadSettings } from "./thread.ts";
import type { JobOutput } from "./work.ts";

/**
 * What can be asked of a thread outside the outbox. Each needs the server now, is never sent again, and
 * fails with a `ProblemError`. A backend has those that it lists as capabilities.
 */
export type ThreadActions = {
  rename(params: { title: string }): void;
  archive(params: { archived: boolean }): void;
  delete(params: object): void;
  configure(params: ThreadSettings): void;
  /** Copies the thread, or only what came before a user's message, whose text is then returned. */
  fork(params: { beforeMessageId?: string }): { id: string; text?: string };
  compact(params: object): void;
  clear(params: object): void;
  shutdown(params: object): void;
  resume(params: object): void;
  goal(params: { objective: string }): void;
  stopDelegate(params: { id: string }): void;
  /** About the last `bytes` of it. */
  jobOutput(params: { id: string; bytes: number }): JobOutput;
  /** Turns the URL of a file part that only this server can resolve into a `data:` URL. */
  readFile(params: { url: string }): string;
};

/** What can be asked of a connection. */
export type ConnectionQueries = {
  models(params: { folder?: string }): readonly ModelChoice[];
  /** Folders that begin so; the recent projects for an empty prefix. */
  folders(params: { prefix: string }): readonly string[];
  /** The server's own search, which also covers threads that were never opened here. */
  search(params: { query: string }): readonly { id: string; title?: string; snippet?: string }[];
};

export type Async<Methods> = {
  readonly [Name in keyof Methods]: Methods[Name] extends (params: infer Params) => infer Result
    ? (params: Params) => Promise<Result>
    : never;
};
