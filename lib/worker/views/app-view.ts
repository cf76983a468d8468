import { listen } from "../../io/signals.ts";
import type { AppContext, AppView } from "../../model/view.ts";
import type { StoredThreadRow } from "../../store/schema.ts";
import type { Core, Viewer } from "../core.ts";
import type { Inbox } from "../inbox.ts";
import { rowView } from "../threads/rows.ts";
import type { View } from "./serve.ts";

function pageOf(rows: readonly StoredThreadRow[], { limit, archived }: NonNullable<AppContext["threads"]>) {
  const matching = rows.filter((row) => row.archived === archived);
  return { threads: matching.slice(0, limit).map(rowView), moreThreads: matching.length > limit };
}

/** One port on the app document: connections, the thread list, the outbox and "Needs you". */
export function appView(core: Core, inbox: Inbox, viewer: Viewer, signal: AbortSignal) {
  const { env, connections, rows, current } = core;
  let wanted: AppContext["threads"];
  let loaded = false;

  const setContext = async (context: AppContext) => {
    viewer.showsNeeds = context.showsNeeds;
    wanted = context.threads;
    if (wanted) await Promise.all(connections.all.map(({ connection }) => rows.loadConnection(connection.id)));
    loaded ||= context.threads !== undefined;
    env.changed();
  };

  return {
    setContext: (context) => void setContext(context).catch(env.report),
    open(context, publish) {
      listen([core.revision, core.problem, env.platform.recorder.tabs], signal, publish.soon);
      return setContext(context);
    },
    document: () => ({
      connections: connections.all.map(({ view }) => view),
      current: current.key,
      ...(wanted && loaded ? pageOf(rows.newestFirst, wanted) : { threads: [], moreThreads: false }),
      running: [...rows.active.values()].filter(({ activity }) => activity === "running").map(rowView),
      outbox: inbox.outbox,
      needs: inbox.needs,
      recording: env.platform.recorder.tabs.get(),
      problem: core.problem.get(),
    }),
  } satisfies Omit<View<AppView, AppContext>, "commands">;
}
