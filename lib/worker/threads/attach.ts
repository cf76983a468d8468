import { childOf, listen, timedChildOf } from "../../io/signals.ts";
import type { ThreadLink } from "../../model/backend.ts";
import { ProblemError } from "../../model/problem.ts";
import { activityOf, FIRST_WINDOW, type MessageWindow, type ThreadState, threadKey } from "../../model/thread.ts";
import type { StoredThreadRow } from "../../store/schema.ts";
import { hostIdOf } from "../../store/thread-row.ts";
import type { Server } from "../connections/connections.ts";
import { mending } from "../mending.ts";
import type { Tied } from "../tether.ts";
import { cacheState, cacheWindow } from "./caching.ts";
import { hasSendable } from "./entries.ts";
import { runNeeds } from "./needs.ts";
import { titleFor } from "./rows.ts";
import type { Thread } from "./thread.ts";

const ANSWER_MS = 20_000;

async function adopt(thread: Thread, hostId: string): Promise<void> {
  const { rows } = thread.home;
  await rows.patch(thread.key, { hostId });
  // The host's list may have shown the thread before its creation was answered.
  const twin = await rows.load(threadKey(thread.connectionId, hostId));
  if (twin && twin.key !== thread.key) await rows.patch(twin.key, { deleted: true });
}

/** What the row of a thread says once its host has confirmed `state`. */
function confirmedRow(thread: Thread, state: ThreadState, head: MessageWindow | undefined): Partial<StoredThreadRow> {
  const { title, localTitle, ownTitle, dismissed } = thread.row as StoredThreadRow;
  const first = head?.messages.find(({ role }) => role === "user");
  const needs = runNeeds(thread.key, state, head?.messages ?? []);
  return {
    opened: true,
    title: ownTitle ? title : (state.title ?? title),
    localTitle: localTitle ?? (first && titleFor(first)),
    activity: activityOf(state.status),
    needs,
    dismissed: dismissed?.filter((id) => needs.some((need) => need.id === id)),
    ...(!hasSendable(thread.outbox.entries) && { due: false }),
  };
}

/** Opens the thread's link, and keeps its row and the cache in step with it. */
export function attach(thread: Thread, server: Server): void {
  const { env, rows } = thread.home;
  const { link, signal } = thread.tether.open(server.life.signal, (signal) =>
    server.backend.open(
      {
        id: hostIdOf(thread.row as StoredThreadRow),
        outbox: thread.outbox,
        adopt: (id) => adopt(thread, id),
        attachment: (id) => env.store.attachment(id),
      },
      signal,
    ),
  );
  const head = server.driver.local ? undefined : link.window(FIRST_WINDOW, signal);
  if (head) {
    cacheState(thread, signal);
    cacheWindow(thread, FIRST_WINDOW, head, signal);
  }

  const mend = mending(env, signal, () => observe());
  const observe = () => {
    const [state, linkState] = [link.state.get(), link.link.get()];
    const hasMessages = !head || head.content.get() !== undefined;
    // Beside the old messages, a newer state would leave out those that have moved from its queue into the thread.
    if (state && (hasMessages || !thread.confirmed.get())) thread.confirmed.set(state);
    if (thread.fresh) return;
    // An entry leaves the outbox before its reply has been read, and the worker may die in between. A local host
    // shows its run before it answers.
    if (thread.sending && !server.driver.local) rows.patch(thread.key, { due: true }).catch(mend);
    if (linkState.status === "stopped" && linkState.problem.code === "thread-gone") {
      rows.patch(thread.key, { activity: undefined, needs: [], due: false }).catch(mend);
    } else if (state && linkState.status === "connected" && hasMessages) {
      rows.patch(thread.key, confirmedRow(thread, state, head?.content.get())).catch(mend);
    }
  };
  listen([link.state, link.link, thread.outbox], signal, observe);
  // The head changes with every token, and only its arrival matters here.
  const arrival = childOf(signal);
  listen(head ? [head.content] : [], arrival.signal, () => {
    arrival.abort();
    observe();
  });
  observe();
}

/** Resolves with the first value that `read` gives, or fails as the link does. */
export function answerOf<T>(
  thread: Thread,
  { link, signal }: Tied<ThreadLink>,
  source: { subscribe(listener: () => void): () => void },
  read: () => T | undefined,
): Promise<T> {
  const wait = timedChildOf(signal, thread.home.env.runtime, ANSWER_MS);
  return new Promise<T>((resolve, reject) => {
    const check = () => {
      const state = thread.link;
      const value = state.status === "connected" ? read() : undefined;
      // During a dial, the problem is that of the dial before.
      const hasFailed = "problem" in state && link.link.get().status !== "connecting";
      if (hasFailed) reject(new ProblemError(state.problem.code, state.problem.detail));
      else if (wait.signal.aborted) reject(new ProblemError("unreachable"));
      else if (value !== undefined) resolve(value);
    };
    wait.signal.addEventListener("abort", check);
    listen([link.link, source], wait.signal, check);
    check();
  }).finally(() => wait.abort());
}

/** Runs `work` on the thread's link once its host has answered. */
export async function withLink<T>(thread: Thread, work: (tied: Tied<ThreadLink>) => Promise<T>): Promise<T> {
  const { server } = thread;
  if (!server || !thread.attachable) throw new ProblemError("unsupported");
  const user = { visible: false };
  thread.users.add(user);
  try {
    if (thread.tether.tied.get()) thread.tether.retry();
    else attach(thread, server);
    const tied = thread.tether.tied.get() as Tied<ThreadLink>;
    await answerOf(thread, tied, tied.link.state, () => tied.link.state.get());
    return await work(tied);
  } finally {
    thread.users.delete(user);
    thread.home.env.changed();
  }
}
