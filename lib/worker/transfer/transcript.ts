import { childOf } from "../../io/signals.ts";
import type { Message } from "../../model/message.ts";
import { ProblemError, problemOf } from "../../model/problem.ts";
import {
  MAIN_NS,
  MAX_WINDOW_SIDE,
  type MessageWindow,
  type Transcript,
  type WindowRequest,
} from "../../model/thread.ts";
import { titleOf } from "../../store/thread-row.ts";
import { answerOf, withLink } from "../threads/attach.ts";
import type { Thread } from "../threads/thread.ts";

/** Absent if it comes to a gap. */
async function walkBack(read: (request: WindowRequest) => Promise<MessageWindow | undefined>) {
  const pages: (readonly Message[])[] = [];
  for (let at: string | undefined; ;) {
    const window = await read({ ns: MAIN_NS, at, before: MAX_WINDOW_SIDE });
    const page = window?.messages.filter(({ id }) => id !== at).map(({ siblings: _, ...message }) => message);
    if (!window || !page || (page.length === 0 && window.more.before)) return undefined;
    pages.unshift(page);
    if (!window.more.before) return pages.flat();
    at = page[0]?.id;
  }
}

function fromHost(thread: Thread): Promise<Message[] | undefined> {
  return withLink(thread, (tied) =>
    walkBack((request) => {
      const life = childOf(tied.signal);
      const { content } = tied.link.window(request, life.signal);
      return answerOf(thread, tied, content, () => content.get()).finally(() => life.abort());
    }),
  );
}

/** The whole active branch: from the host, or else from the cache if that has all of it. It is never cut short. */
export async function transcriptOf(thread: Thread): Promise<Transcript> {
  const fromCache = () => walkBack((request) => thread.home.env.store.cache.read(thread.key, request));
  let messages: Message[] | undefined;
  try {
    messages = await (thread.row?.imported ? fromCache() : thread.onHost ? fromHost(thread) : []);
  } catch (error) {
    messages = problemOf(error).code === "unexpected" ? undefined : await fromCache();
    if (!messages) throw error;
  }
  if (!messages) throw new ProblemError("thread-gone");
  return { title: titleOf(thread.row), settings: thread.state.settings, messages };
}
