import type { ThreadActions } from "../../model/action.ts";
import type { ThreadKey } from "../../model/thread.ts";
import type { AppCommands } from "../../model/view.ts";
import { removeConnection, saveConnection } from "../connections/editing.ts";
import { pairingCommands, type StartPairing } from "../connections/pairing.ts";
import { discover, probe } from "../connections/probe.ts";
import { queryOf, searchServer } from "../connections/queries.ts";
import type { Core } from "../core.ts";
import type { Inbox } from "../inbox.ts";
import { act, archiveThread, deleteThread, forkThread, renameThread } from "../threads/actions.ts";
import { editEntry, holdEntry, readEntry } from "../threads/entries.ts";
import { releaseMessage, removeMessage } from "../threads/offers.ts";
import { transferCommands } from "../transfer/commands.ts";
import type { Handlers } from "./serve.ts";

export function appCommands(core: Core, inbox: Inbox, startPairing: StartPairing, signal: AbortSignal) {
  const { env, connections, threads, current } = core;

  const action =
    <Name extends keyof ThreadActions>(name: Name) =>
    ({ key, ...params }: { key: ThreadKey }) =>
      threads.use(key, (thread) => act(thread, name, params as never)) as Promise<ReturnType<ThreadActions[Name]>>;

  return {
    "connection/test": async (input) => ({ models: (await probe(env, connections, input)).models }),
    "connection/save": async ({ unsent, ...input }) => ({ id: await saveConnection(core, input, unsent) }),
    "connection/remove": ({ id, force }) => removeConnection(core, id, force),
    "connection/discover": () => discover(env, connections),
    "connection/models": ({ id, ...params }) => queryOf(core, id, "models")(params),
    "connection/folders": ({ id, ...params }) => queryOf(core, id, "folders")(params),
    "connection/search": ({ id, query }) => searchServer(core, id, query),
    ...pairingCommands(core, startPairing, signal),

    "thread/new": ({ key }) => current.begin(key),
    "thread/open": ({ key }) => current.open(key),
    "thread/rename": ({ key, title }) => threads.use(key, (thread) => renameThread(thread, title)),
    "thread/archive": ({ key, archived }) => threads.use(key, (thread) => archiveThread(thread, archived)),
    "thread/delete": ({ key }) => threads.use(key, (thread) => deleteThread(core, thread)),
    "thread/fork": ({ key, ...params }) => threads.use(key, (thread) => forkThread(core, thread, params)),
    "thread/configure": action("configure"),
    "thread/compact": action("compact"),
    "thread/clear": action("clear"),
    "thread/shutdown": action("shutdown"),
    "thread/resume": action("resume"),
    "thread/goal": action("goal"),
    "thread/stopDelegate": action("stopDelegate"),
    "thread/jobOutput": action("jobOutput"),
    ...transferCommands(core),
    search: ({ query }) => env.store.search.query(query),

    "outbox/read": ({ thread, id }) => threads.use(thread, ({ outbox }) => ({ text: readEntry(outbox, id) })),
    "outbox/hold": ({ thread, id }) => threads.use(thread, ({ outbox }) => holdEntry(outbox, id)),
    "outbox/release": ({ thread, id }) => threads.use(thread, (thread) => releaseMessage(thread, id)),
    "outbox/edit": ({ thread, id, text }) =>
      threads.use(thread, ({ outbox }) => editEntry(outbox, id, text, env.runtime.uuid())),
    "outbox/remove": ({ thread, id }) => threads.use(thread, (thread) => removeMessage(thread, id)),

    "need/answer": ({ id, response }) => inbox.answer(id, response),
    "need/continue": ({ id }) => inbox.continue(id),
    "need/dismiss": ({ id }) => inbox.dismiss(id),
    "console/record": ({ tabId, on }) => env.platform.recorder.record(tabId, on),
    "problem/dismiss": () => core.problem.set(undefined),
  } satisfies Handlers<AppCommands>;
}
