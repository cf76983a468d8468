import { modelAgent } from "../../../agent/models/model-agent.ts";
import { probeServer } from "../../../agent/models/probe.ts";
import { type ModelKind, type ModelServer, serverModels } from "../../../agent/models/server.ts";
import { RUN_CAPABILITIES } from "../../../agent/protocol.ts";
import type { AgentStore } from "../../../agent/store.ts";
import { ThreadHost } from "../../../agent/thread-host.ts";
import type { Runtime } from "../../../io/runtime.ts";
import type { Driver } from "../../../model/backend.ts";
import type { Connection } from "../../../model/connection.ts";
import type { Outbox } from "../../../outbox/outbox.ts";
import { inProcessTransport } from "../../../statewire/transports/in-process.ts";
import { harnessBackend } from "../statewire/backend.ts";
import { LIST_CAPABILITIES } from "../statewire/snapshot.ts";

export type ModelHome = {
  readonly runtime: Runtime;
  storeFor(connectionId: string): AgentStore;
  /** Reaches that server until `signal`. */
  fetchFor(address: string, signal: AbortSignal): typeof fetch;
};

/** The drivers of the connections that are only a model, whose thread host runs in the worker. */
export function modelDrivers({ runtime, storeFor, fetchFor }: ModelHome): Record<ModelKind, Driver<Outbox>> {
  /** An edited connection gets a new host on the same store, which waits for the old one to have closed. */
  const closings = new Map<string, Promise<unknown>>();

  const driver = (kind: ModelKind): Driver<Outbox> => {
    const serverOf = (
      { address, token, model }: Pick<Connection, "address" | "token" | "model">,
      signal: AbortSignal,
    ): ModelServer => ({ kind, address, token, model: model || undefined, fetch: fetchFor(address, signal) });

    return {
      local: true,
      setup: ["model", "system"],
      capabilities: [...RUN_CAPABILITIES, ...LIST_CAPABILITIES, "model", "system", "text-files", "images"],

      async probe(input, signal) {
        const done = new AbortController();
        return probeServer(serverOf(input, AbortSignal.any([signal, done.signal]))).finally(() => done.abort());
      },

      connect(connection, signal) {
        const host = new ThreadHost({
          runtime,
          store: storeFor(connection.id),
          agent: modelAgent({ models: serverModels(serverOf(connection, signal), runtime), runtime }),
          heartbeatIntervalMs: 0,
          maxLeaseLifetimeMs: null,
        });
        const ready = closings.get(connection.id) ?? Promise.resolve();
        signal.addEventListener("abort", () =>
          closings.set(connection.id, Promise.allSettled([ready, host.abandon()])),
        );
        const transport = (id?: string) =>
          inProcessTransport(() => ready.then(() => (id === undefined ? host.list : host.thread(id))));
        return {
          ...harnessBackend({ runtime, transport }, signal),
          restore: (id, transcript) => ready.then(() => host.restore(id, transcript)),
        };
      },
    };
  };

  return { openai: driver("openai"), ollama: driver("ollama"), anthropic: driver("anthropic") };
}
