import { LIST_PROTOCOL, type ListMethods, THREAD_PROTOCOL } from "../../../agent/protocol.ts";
import type { Runtime } from "../../../io/runtime.ts";
import type { Backend, ThreadLink } from "../../../model/backend.ts";
import type { ModelChoice } from "../../../model/connection.ts";
import { listOf, stringOf } from "../../../model/fields.ts";
import type { Outbox } from "../../../outbox/outbox.ts";
import { StatewireSendError } from "../../../statewire/client/send-error.ts";
import type { Transport } from "../../../statewire/client/transport.ts";
import { visit } from "./call.ts";
import { reasonOf } from "./link.ts";
import { followList, SINGLE_THREAD } from "./list.ts";
import type { Lessons } from "./snapshot.ts";
import { openThread } from "./thread.ts";

export type HarnessHost = {
  readonly runtime: Runtime;
  /** Reaches a thread, or without an id the host's own address. */
  transport(threadId?: string): Transport;
};

const refusedAs = (error: unknown, reason: string) =>
  error instanceof StatewireSendError && reasonOf(error.failure) === reason;

/** The threads of a harness host, which may be a server or the thread host in this worker. */
export function harnessBackend({ runtime, transport }: HarnessHost, signal: AbortSignal): Backend<Outbox> {
  const lessons: Lessons = { missing: new Set() };
  const list = () => ({ runtime, transport: transport(), offers: [LIST_PROTOCOL] });

  const change = (threadId: string, method: keyof ListMethods, params = {}) =>
    visit(list(), signal, async (session) => {
      const invoke = (method: string, params = {}) =>
        session.invoke(LIST_PROTOCOL.name, method, [{ threadId, ...params }]);
      await invoke(method, params).catch(async (error) => {
        // Upstream's threads do not list themselves.
        if (!refusedAs(error, "unknown-thread")) throw error;
        if (method === "thread/delete") return;
        await invoke("thread/create");
        await invoke(method, params);
      });
    });

  const listActions = (id: string): ThreadLink["actions"] => ({
    rename: ({ title }) => change(id, "thread/rename", { title }),
    archive: ({ archived }) => change(id, archived ? "thread/archive" : "thread/unarchive"),
    delete: () => change(id, "thread/delete"),
  });

  return {
    list: (signal) => followList({ runtime, transport: transport() }, signal),

    open(thread, linkSignal) {
      const listed = thread.id !== SINGLE_THREAD;
      const instance = { runtime, transport: transport(listed ? thread.id : undefined), offers: [THREAD_PROTOCOL] };
      return {
        ...openThread({ ...instance, lessons, listed }, thread, linkSignal),
        actions: {
          ...(listed && listActions(thread.id)),
          configure: ({ model, effort, system }) =>
            visit(instance, signal, async (session) => {
              await session.invoke(THREAD_PROTOCOL.name, "thread/configure", [{ model, effort, system }]);
            }),
        },
      };
    },

    queries: {
      models: () =>
        visit(list(), signal, async (session): Promise<ModelChoice[]> => {
          const models = await session.invoke(LIST_PROTOCOL.name, "models/list", [{}]).catch((error) => {
            if (!refusedAs(error, "unknown-command")) throw error;
          });
          return listOf(models, ({ id, name }) => (typeof id === "string" ? { id, name: stringOf(name) } : undefined));
        }),
    },
  };
}
