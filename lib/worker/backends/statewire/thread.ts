import { THREAD_PROTOCOL } from "../../../agent/protocol.ts";
import type { Runtime } from "../../../io/runtime.ts";
import { childOf, listen } from "../../../io/signals.ts";
import type { ThreadLink, ThreadToOpen } from "../../../model/backend.ts";
import { canOvertake, INTENT_LANE } from "../../../model/intent.ts";
import { waitingMessages } from "../../../model/run.ts";
import { MAIN_NS, MAX_WINDOW_SIDE } from "../../../model/thread.ts";
import type { Outbox } from "../../../outbox/outbox.ts";
import { Session } from "../../../statewire/client/session.ts";
import type { Transport } from "../../../statewire/client/transport.ts";
import { holdMessages } from "../../threads/entries.ts";
import { linkOf } from "./link.ts";
import { HarnessSender } from "./sender.ts";
import { type Lessons, Snapshot } from "./snapshot.ts";
import { filled, Windows } from "./windows.ts";

export type ThreadParts = {
  readonly runtime: Runtime;
  readonly transport: Transport;
  readonly lessons: Lessons;
  /** Its host has a list, which can rename, archive and delete it. */
  readonly listed: boolean;
};

/** Attaches to one harness thread, and drains its outbox, until `signal`. */
export function openThread(
  { runtime, transport, lessons, listed }: ThreadParts,
  { outbox, attachment }: ThreadToOpen<Outbox>,
  signal: AbortSignal,
): Omit<ThreadLink, "actions"> {
  const snapshot = new Snapshot(lessons, listed);

  const shows = (id: string) =>
    waitingMessages(snapshot.state.get()?.runs[0]).some((message) => message.id === id) || windows.shows(id);

  async function holds(id: string, attach: AbortSignal): Promise<boolean> {
    if (shows(id)) return true;
    attach.throwIfAborted();
    const look = childOf(attach);
    // An anchor that upstream's host does not know would end the attach, so there the newest messages are searched.
    const request = snapshot.isOurs ? { ns: MAIN_NS, at: id, before: 1 } : { ns: MAIN_NS, before: MAX_WINDOW_SIDE };
    const { content } = windows.open(request, look.signal);
    try {
      if (!(await filled(content, look.signal))) attach.throwIfAborted();
      // The rest of the packet that filled the window has been read by now.
      return shows(id);
    } finally {
      look.abort();
    }
  }

  const isLocal = transport.local === true;
  const shown = (attach: AbortSignal) => windows.answered(attach);

  const session: Session = new Session(
    {
      runtime,
      transport,
      outbox,
      offers: [THREAD_PROTOCOL],
      sender: new HarnessSender({ runtime, snapshot, lessons, isLocal, attachment, shows, holds, shown }),
      canOvertake: { [INTENT_LANE]: canOvertake },
      recoverContext: () => windows.dropAnchors(),
    },
    signal,
  );
  const windows = new Windows(session);
  const { link, reconnect } = linkOf(session, () => {
    windows.read();
    snapshot.read(session.state);
  });
  listen([link], signal, () => {
    const state = link.get();
    // Should this write fail, they stay queued with the link's own reason.
    if ("problem" in state && state.problem.code === "thread-gone") holdMessages(outbox, state.problem).catch(() => {});
  });

  return { link, reconnect, state: snapshot.state, window: (request, signal) => windows.open(request, signal) };
}
