import { useResource } from "@assistant-ui/tap";
import { useMemo, useState } from "react";
import { fieldsOf } from "../../model/fields.ts";
import { readThread } from "../../model/harness.ts";
import type { RunState, RunsState } from "../../model/run.ts";
import type { Connection, OutboxEntry } from "../../statewire/client/public/types.ts";
import { useLatest } from "../../statewire/client/public/use-latest.ts";
import { StatewireResource } from "../../statewire/client/public/use-statewire.ts";
import type { Command, HeldEntry, Runs } from "./dialect.ts";
import { foldRun } from "./fold-runs.ts";
import type { AnyCommands, Options } from "./options.ts";
import { isRunCommand, RunSender, toCommand } from "./run-sender.ts";
import type { ThreadStatus } from "./types.ts";

const RESTING = { runId: null, queue: [], steerQueue: [] } as const;

const runOf = (state: unknown): RunState | undefined => readThread(fieldsOf(state)).runs[0];

function heldIn(entries: readonly OutboxEntry[]): HeldEntry[] {
  return entries.flatMap(({ state, command, localMeta }) => {
    const held = state === "held" ? toCommand(command) : undefined;
    return held && isRunCommand(held) && "message" in held ? [{ ...held.message, localMeta }] : [];
  });
}

function statusOf(state: unknown, connection: Connection): ThreadStatus {
  if (connection.status === "stopped") return "disconnected";
  if (connection.status === "retrying" && connection.code === "evicted") return "evicted";
  const attaching = connection.status === "connecting" || connection.status === "retrying";
  if (attaching && !fieldsOf(state).runs) return "loading";
  return runOf(state)?.status ?? "ready";
}

/** A Statewire client that knows the runs dialect. */
export function useRunClient<T>(options: Options<T>) {
  const [pending, setPending] = useState<ReadonlyMap<string | undefined, Command>>(new Map());
  const client = useResource(
    StatewireResource<T | undefined, AnyCommands>({
      ...options,
      optimistic(draft, wired, context) {
        const command = toCommand(wired);
        if (context.state !== "held" && isRunCommand(command)) {
          const run = foldRun(runOf(draft), command);
          if (run) Object.assign(draft, { status: run.status, runs: [run] } satisfies RunsState);
        }
        options.optimistic?.(draft, wired, context);
      },
      onCommandChange(update, context) {
        setPending((commands) => {
          const next = new Map(commands);
          if (update.status === "settled") next.delete(update.id);
          else next.set(update.id, commands.get(update.id) ?? toCommand(update));
          return next;
        });
        return options.onCommandChange?.(update, context);
      },
    }),
  );

  const latest = useLatest(client);
  const [{ send }] = useState(
    () =>
      new RunSender(
        async (method, params) => latest().commands[method]?.(params),
        () => runOf(latest().state)?.status === "running",
      ),
  );
  const run = runOf(client.state);
  const { entries } = client.outbox;
  const runs = useMemo((): Runs => {
    const { status: _status, ...live } = run ?? { ...RESTING, status: "ready" };
    return { ...live, held: heldIn(entries) };
  }, [run, entries]);
  const pendingCommands = useMemo(() => [...pending.values()], [pending]);
  return { client, send, run, runs, pendingCommands, status: statusOf(client.state, client.connection) };
}
