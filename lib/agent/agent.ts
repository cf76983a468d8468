import type { ModelChoice } from "../model/connection.ts";
import type { Message } from "../model/message.ts";
import type { Problem } from "../model/problem.ts";
import type { InputRequest } from "../model/run.ts";
import type { Capability, ThreadSettings } from "../model/thread.ts";

/** What answers a thread. `modelAgent` makes one from a language model. */
export type Agent = {
  /** The files that it takes and the settings that it heeds. It does not fail: when in doubt it assumes. */
  capabilities(settings: ThreadSettings): Promise<readonly Capability[]>;
  models(): Promise<readonly ModelChoice[]>;
  /**
   * Writes one reply. It may end by asking for input, and is then called again with the same reply and the
   * answers. A `ProblemError` fails the run, which keeps what was written.
   */
  reply(turn: Turn): Promise<readonly InputRequest[] | undefined>;
};

/** One reply in the making. Once `signal` aborts, nothing done to it has any effect. */
export type Turn = {
  readonly threadId: string;
  readonly settings: ThreadSettings;
  readonly signal: AbortSignal;
  /** The requests that the last call ended with. A `response` of null means that the user moved on. */
  readonly answers: readonly InputRequest[];
  /** The reply so far. */
  reply(): Message;
  /** The branch above the reply, newest first, read from storage only as far as it is taken. */
  history(): AsyncIterable<Message>;
  /** Streams text onto the end of the reply. */
  write(type: "text" | "reasoning", text: string): void;
  /** Makes any other change to the reply, and resolves once that is stored. */
  revise(change: (reply: Message) => Message): Promise<void>;
  /** Shows a passing condition, or takes it away. */
  notify(notice: Problem | undefined): void;
  /** Whether a steer waits for this reply to end. */
  steered(): boolean;
};
