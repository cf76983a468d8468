import { dataUrlOf } from "../../io/data-url.ts";
import { delay } from "../../io/runtime.ts";
import type { Async, ThreadActions } from "../../model/action.ts";
import { ProblemError } from "../../model/problem.ts";
import type { Dialect } from "../dialect.ts";
import { successOf } from "../http.ts";
import { modelParams } from "../thread/model-id.ts";
import { instanceOf, isDormant } from "../thread/summary.ts";
import { findMessage } from "../thread/window.ts";
import type { Thread } from "../wire.ts";
import { type Hub, SLOW } from "./hub.ts";
import type { ListEdit } from "./list.ts";
import { timelineOf } from "./run.ts";
import type { Session, Snapshot } from "./session.ts";
import type { WorkLists } from "./work.ts";

const EXIT_POLL_MS = 250;
const EXIT_POLLS = 20;

/** A transcript names the URL, so only an image of the hub's is ever fetched with its token. */
const IMAGE_PATH = /^\/(?:s\/[\w-]+\/images\/\w+|doc\/image\?[^#]*)$/;

export type Attached = { readonly session: Session; readonly work: WorkLists };

export type ActionParts = {
  readonly hub: Hub;
  /** The thread, once it has been read. */
  attached(): Promise<Attached & { readonly snapshot: Snapshot }>;
  resume(): Promise<void>;
  edited(edit: ListEdit): void;
};

export function threadActions({ hub, attached, resume, edited }: ActionParts): Partial<Async<ThreadActions>> {
  type Context = Attached & { snapshot: Snapshot; dialect: Dialect; ref: string };
  const act =
    <Params, Result>(task: (params: Params, context: Context) => Promise<Result>) =>
    (params: Params) =>
      hub.ask(async (dialect) => {
        const context = await attached();
        return task(params, { ...context, dialect, ref: context.session.ref });
      });
  /** These may start or end the daemon, which a hub does not always announce. */
  const command = async ({ ref, session }: Context, method: string, params: object = {}) => {
    await hub.request(method, { ref, ...params }, SLOW);
    session.refresh();
  };

  return {
    rename: act(async ({ title: name }, { ref, session }) => {
      await hub.request("evener/thread/name/set", { ref, name });
      session.confirm({ method: "evener/thread/name/changed", params: { name } });
      edited({ ref, title: name });
    }),
    configure: act(async ({ model, effort }, context) => {
      const { thread, bootGeneration } = context.snapshot;
      const fence = context.dialect.modelFence?.(
        { instanceId: instanceOf(thread), bootGeneration },
        hub.runtime.uuid(),
      );
      if (model) await command(context, "thread/model/set", { ...modelParams(model), ...fence });
      if (effort !== undefined) await command(context, "thread/reasoning-effort/set", { reasoningEffort: effort });
    }),
    fork: act(async ({ beforeMessageId }, { ref, snapshot, session, dialect }) => {
      const place = beforeMessageId && findMessage(timelineOf(snapshot, session.waiting), beforeMessageId);
      const source = place ? place.passage.source : undefined;
      if (beforeMessageId && source?.type !== "userMessage") throw new ProblemError("unsupported");
      const point = source && (await dialect.forkPoint(hub, snapshot.thread, source));
      const params = point ? { ...point, deferInput: true } : { aside: true };
      const fork = await hub.request<{ thread: Thread; originalInput?: string }>(
        "thread/fork",
        { ref, ...params },
        SLOW,
      );
      return { id: fork.thread.evener.ref, text: fork.originalInput };
    }),
    compact: act((_, context) => command(context, "thread/compact/start")),
    clear: act((_, context) =>
      command(context, "thread/clear", {
        clientMutationId: hub.runtime.uuid(),
        expectedInstanceId: instanceOf(context.snapshot.thread),
      }),
    ),
    shutdown: act((_, context) => command(context, "thread/shutdown")),
    resume: act(resume),
    goal: act(({ objective }, context) => command(context, "goal/set", { objective })),
    delete: act(async (_, { ref, snapshot, dialect }) => {
      // A hub skips a session whose daemon runs, and a daemon exits only after its shutdown is answered.
      const wasLive = !isDormant(snapshot.thread);
      if (wasLive) await hub.request("thread/shutdown", { ref });
      for (let polls = wasLive ? EXIT_POLLS : 0; ; polls--) {
        const skipped = (await dialect.delete(hub, ref)).skipped?.[0];
        if (!skipped) return edited({ ref, isDeleted: true });
        if (polls === 0) throw new ProblemError("refused", skipped.reason);
        await delay(hub.runtime, EXIT_POLL_MS);
      }
    }),
    stopDelegate: act(
      async ({ id }, { ref }) => void (await hub.request("evener/delegate/stop", { ref, delegateId: id })),
    ),
    jobOutput: act(({ id, bytes }, { ref, work, dialect }) => {
      const owner = work.activity?.jobs.find(({ jobId }) => jobId === id)?.ownerRef;
      return dialect.jobOutput(hub, { ref: owner ?? ref, jobId: id }, bytes);
    }),
    async readFile({ url }) {
      if (!IMAGE_PATH.test(url)) throw new ProblemError("unsupported");
      return dataUrlOf(await (await successOf(hub.http(url))).blob());
    },
  };
}
