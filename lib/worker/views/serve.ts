import type { Socket } from "../../io/socket.ts";
import { type Problem, problemOf } from "../../model/problem.ts";
import { VIEW_PROTOCOL } from "../../model/view.ts";
import { OutboxError } from "../../outbox/entry.ts";
import { HostEngine } from "../../statewire/host/engine.ts";
import { StatewireReject } from "../../statewire/host/reject.ts";
import type { Attach, Handler } from "../../statewire/host/service.ts";
import { DEFAULT_OFFER } from "../../statewire/wire/negotiation.ts";
import type { Environment } from "../environment.ts";
import { type Pacer, pacer } from "./pacer.ts";

/** Each may answer later, and fails with a `ProblemError`. */
export type Handlers<Commands extends Record<string, (params: never) => unknown>> = {
  readonly [Method in keyof Commands]: (
    params: Parameters<Commands[Method]>[0],
  ) => ReturnType<Commands[Method]> | Promise<ReturnType<Commands[Method]>>;
};

/** What one port is shown, and what it can ask for. */
export type View<Document, Context> = {
  /** Resolves once there is enough to show. It never waits for the network. */
  open(context: Context, publish: Pacer): Promise<void>;
  setContext(context: Context): void;
  document(): Document;
  readonly commands: Readonly<Record<string, (params: never) => unknown>>;
};

export type ViewPort = { message(text: string): void; close(): void };

function rejectionOf(error: unknown): StatewireReject {
  const payload: Problem = error instanceof OutboxError ? { code: "already-sending" } : problemOf(error);
  return new StatewireReject(payload.code, { payload });
}

/** Serves a view over Statewire. `life` ends with the port, and ends the port. */
export function serveView<Document, Context>(
  env: Pick<Environment, "runtime" | "report">,
  socket: Socket,
  life: AbortController,
  view: View<Document, Context>,
): ViewPort {
  let show = () => {};
  const publish = pacer(env.runtime, life.signal, () => show());

  const commands = Object.entries(view.commands).map(([method, run]): [string, Handler] => [
    method,
    async (_, params) => {
      try {
        return await run(params as never);
      } catch (error) {
        throw rejectionOf(error);
      } finally {
        // A command's effect reaches its view no later than its answer.
        show();
      }
    },
  ]);
  const handlers = Object.fromEntries(commands);

  const attach = async (attach: Attach) => {
    attach.signal.addEventListener("abort", () => life.abort());
    await view.open(attach.context(VIEW_PROTOCOL) as Context, publish);
    const document = attach.mount({ protocol: VIEW_PROTOCOL, main: true, value: view.document() });
    show = () => life.signal.aborted || document.set(view.document());
  };
  const engine = new HostEngine(
    {
      protocols: [{ ...DEFAULT_OFFER, ephemeral: true }],
      attach,
      contextChanged: (_, context) => view.setContext(context as Context),
      commands: () => handlers,
    },
    { runtime: env.runtime, heartbeatIntervalMs: 0, maxLeaseLifetimeMs: null, onError: env.report },
  );
  const connection = engine.connect("view", socket);
  life.signal.addEventListener("abort", () => connection?.close());
  return { message: (text) => connection?.message(text), close: () => life.abort() };
}
