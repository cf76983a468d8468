import { blobOf, dataUrlOf } from "../../io/data-url.ts";
import { listen } from "../../io/signals.ts";
import { attachmentIdOf } from "../../model/attachment.ts";
import type { Intent } from "../../model/intent.ts";
import type { UserMessage } from "../../model/message.ts";
import { ProblemError } from "../../model/problem.ts";
import { type RunParams, waitingMessages } from "../../model/run.ts";
import { EMPTY_WINDOW, FIRST_WINDOW, type ThreadKey } from "../../model/thread.ts";
import type { Offer, ThreadCommands, ThreadContext, ThreadView } from "../../model/view.ts";
import { titleOf } from "../../store/thread-row.ts";
import type { Core } from "../core.ts";
import { act } from "../threads/actions.ts";
import { addToDraft } from "../threads/drafting.ts";
import { offer, takeBack } from "../threads/offers.ts";
import type { Thread } from "../threads/thread.ts";
import { realUrl, slimMessage, slimRun, withRealUrls } from "./inline-files.ts";
import type { Handlers, View } from "./serve.ts";
import { ShownWindow } from "./shown-window.ts";

function documentOf(thread: Thread, window: ShownWindow): ThreadView {
  const { state, fresh } = thread;
  const { messages, more } = fresh ? EMPTY_WINDOW : window.content;
  const { by, ...draft } = thread.draft.get();
  return {
    ...state,
    title: titleOf(thread.row) ?? state.title,
    runs: state.runs.map(slimRun),
    messages: messages.map(slimMessage),
    more,
    link: thread.link,
    fresh,
    unmade: thread.refusedCreation && true,
    archived: thread.row?.archived,
    loading: window.loading && thread.attachable,
    outbox: thread.items,
    draft,
    draftBy: by,
  };
}

/** One port on one thread. Confirmed state and outbox are one document, so a message is always in one of them. */
export function threadView(core: Core, key: ThreadKey, signal: AbortSignal): View<ThreadView, ThreadContext> {
  const { env, threads } = core;
  const { store, platform } = env;
  const user = { visible: false };
  let shown: { readonly thread: Thread; readonly window: ShownWindow };

  const resolve = (url: string) => {
    const real = realUrl(url, [...shown.window.content.messages, ...waitingMessages(shown.thread.state.runs[0])]);
    if (real === undefined) throw new ProblemError("file-gone");
    return real;
  };

  /** A command outlives its port: what was typed just before the view closed is still stored. */
  const onThread =
    <Params, Result>(run: (thread: Thread, params: Params) => Promise<Result>) =>
    (params: Params) =>
      threads.use(key, (thread) => run(thread, params));

  const offering = <Method extends keyof RunParams>(method: Method) =>
    onThread((thread, { offerId, instanceId, fromDraft, ...rest }: RunParams[Method] & Offer) => {
      const params = rest as { message?: UserMessage };
      const own = params.message ? { ...params, message: withRealUrls(params.message, resolve) } : params;
      return offer(thread, { method, params: [own] } as Intent, { offerId, instanceId, fromDraft });
    });

  const commands: Handlers<ThreadCommands> = {
    "run/send": offering("run/send"),
    "run/dequeue": offering("run/dequeue"),
    "run/edit": offering("run/edit"),
    "run/reload": offering("run/reload"),
    "run/stop": offering("run/stop"),
    "run/continue": offering("run/continue"),
    "run/input": offering("run/input"),
    "queue/take-back": onThread((thread, { messageId, ...terms }) => takeBack(thread, messageId, terms)),
    "draft/write": onThread((thread, change) => thread.changeDraft(() => store.drafts.write(key, change))),
    "draft/attach": onThread(async (thread, { kind, name, dataUrl }) =>
      addToDraft(thread, kind, [{ name, blob: await blobOf(dataUrl) }]),
    ),
    "draft/capture": onThread(async (thread, { kind, tabId }) =>
      addToDraft(thread, kind, await platform.capture(kind, { tabId })),
    ),
    "draft/detach": onThread((thread, { id }) => thread.changeDraft(() => store.drafts.detach(key, id))),
    "file/read": onThread(async (thread, params) => {
      const url = resolve(params.url);
      const id = attachmentIdOf(url);
      if (id) return dataUrlOf(await store.attachment(id));
      return url.startsWith("data:") ? url : act(thread, "readFile", { url });
    }),
    reconnect: () => core.retry(),
  };

  return {
    commands,
    document: () => documentOf(shown.thread, shown.window),
    setContext({ window = FIRST_WINDOW, visible = false }) {
      user.visible = visible;
      shown.window.move(window);
    },
    async open({ window: request = FIRST_WINDOW, visible = false }, publish) {
      const thread = await threads.hold(key, signal);
      const window = new ShownWindow(thread, request, signal, publish);
      shown = { thread, window };
      if (signal.aborted) return;
      user.visible = visible;
      thread.users.add(user);
      signal.addEventListener("abort", () => thread.users.delete(user));
      thread.tether.retry();
      env.changed();

      let { status } = thread.state;
      listen([thread.confirmed], signal, () => {
        if (status === thread.state.status) publish.soon();
        else publish.now();
        status = thread.state.status;
      });
      listen([thread.outbox, thread.draft], signal, publish.now);
      listen([core.revision], signal, publish.soon);
      await window.open();
    },
  };
}
