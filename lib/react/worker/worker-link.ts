import { systemRuntime } from "../../io/runtime.ts";
import { type Problem, ProblemError } from "../../model/problem.ts";
import { VIEW_PROTOCOL } from "../../model/view.ts";
import { Cell, type Watchable } from "../../model/watchable.ts";
import type { Context } from "../../statewire/client/contexts.ts";
import { StatewireSendError } from "../../statewire/client/send-error.ts";
import { Session } from "../../statewire/client/session.ts";
import type { Transport } from "../../statewire/client/transport.ts";

type CommandMap = Record<string, (params: never) => unknown>;

/** A typed command to the worker. It rejects with a `ProblemError`. */
export type Call<Commands extends CommandMap> = <Method extends keyof Commands & string>(
  method: Method,
  params: Parameters<Commands[Method]>[0],
) => Promise<ReturnType<Commands[Method]>>;

/** One of the worker's documents, and its commands. It reconnects when the worker dies, which starts a new one. */
export type WorkerLink<View, Commands extends CommandMap, ViewContext> = Watchable<View> & {
  /** Resolves with the first snapshot, or once it is plain that none is coming. A page renders after this. */
  readonly ready: Promise<void>;
  readonly call: Call<Commands>;
  setContext(context: ViewContext): void;
  close(): void;
};

export type LinkOptions<View, ViewContext> = {
  /** What the link shows until the first snapshot. */
  readonly initial: View;
  readonly context: ViewContext;
  /** Shows that the worker cannot be reached. */
  unreachable(view: View, problem: Problem): View;
  /** The port opens, and commands go, only after this. */
  readonly after?: Promise<unknown>;
};

export type OpenLink = <View, Commands extends CommandMap, ViewContext extends Context>(
  port: string,
  options: LinkOptions<View, ViewContext>,
) => WorkerLink<View, Commands, ViewContext>;

/** The port died before the answer came, so the command may or may not have run. */
export class PortLostError extends ProblemError {
  constructor() {
    super("outcome-unknown");
  }
}

/** Repeats a call that is safe to repeat, until a worker lives to answer it. */
export async function untilAnswered<Result>(call: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof PortLostError)) throw error;
    }
  }
}

/** Earlier redials are the ordinary restart of a worker. */
const TROUBLE_ATTEMPT = 5;

/** A failed command as a `ProblemError`. */
export function problemFrom(error: unknown): unknown {
  if (!(error instanceof StatewireSendError)) return error;
  const { failure } = error;
  if (failure.fate === "lost" && failure.cause !== "unmount") return new PortLostError();
  if (failure.cause === "quota") return new ProblemError("message-too-large");
  const problem = failure.fate === "rejected" ? (failure.payload as Problem | undefined) : undefined;
  return problem?.code ? new ProblemError(problem.code, problem.detail) : new ProblemError("unexpected", error.message);
}

export function openLink<View, Commands extends CommandMap, ViewContext extends Context>(
  transport: Transport,
  { initial, context, unreachable, after }: LinkOptions<View, ViewContext>,
): WorkerLink<View, Commands, ViewContext> {
  const open = new AbortController();
  const view = new Cell(initial);
  const session = new Session(
    { runtime: systemRuntime, transport, context: { [VIEW_PROTOCOL]: context }, deferred: after !== undefined },
    open.signal,
  );
  const opened = after?.catch(() => {}).then(session.reconnect);
  const ready = new Promise<void>((resolve) =>
    session.subscribe(() => {
      const { connection, state } = session;
      const failing =
        connection.status === "stopped" || (connection.status === "retrying" && connection.attempt >= TROUBLE_ATTEMPT);
      if (failing)
        view.set(unreachable((state as View) ?? initial, { code: "unexpected", detail: connection.message }));
      else if (state) view.set(state as View);
      if (failing || state) resolve();
    }),
  );
  return {
    get: view.get,
    subscribe: view.subscribe,
    ready,
    async call(method, params) {
      if (opened) await opened;
      if (session.connection.status === "stopped") session.reconnect();
      try {
        return (await session.invoke(VIEW_PROTOCOL, method, [params])) as never;
      } catch (error) {
        throw problemFrom(error);
      }
    },
    setContext: (next) => session.setContext(VIEW_PROTOCOL, next),
    close: () => open.abort(),
  };
}
