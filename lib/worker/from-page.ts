/** What the context menu and the shortcuts do. They work with no view open, and with no thread or connection yet. */
import type { CaptureKind, PageSource } from "../model/attachment.ts";
import { type Problem, ProblemError, problemOf } from "../model/problem.ts";
import type { Core } from "./core.ts";
import { addToDraft, keepInDraft } from "./threads/drafting.ts";
import { offer } from "./threads/offers.ts";

/** What the last try at a page may have left on show, and the next makes untrue. */
const OF_ONE_TRY = new Set<Problem["code"] | undefined>([
  "page-restricted",
  "page-permission",
  "screenshot-permission",
  "nothing-selected",
  "attachment-unsupported",
]);

export async function addFromPage({ env, threads, current, problem }: Core, kind: CaptureKind, source: PageSource) {
  if (OF_ONE_TRY.has(problem.get()?.code)) problem.set(undefined);
  const pieces = await env.platform.capture(kind, source);
  await threads.use(current.draftKey, (thread) => addToDraft(thread, kind, pieces));
}

/** A selection that cannot be sent is kept in the draft, and the reason is returned. */
export async function sendSelection({ env, threads, current }: Core, source: PageSource): Promise<Problem | undefined> {
  // The thread that the menu named, even if another is current by the time the page has answered.
  const key = current.draftKey;
  const [selection] = await env.platform.capture("selection", source);
  if (!selection || selection instanceof ProblemError) throw selection ?? new ProblemError("nothing-selected");
  const text = await selection.blob.text();
  return threads.use(key, async (thread) => {
    const { runs, headId, instanceId } = thread.state;
    const message = { id: env.runtime.uuid(), role: "user", parts: [{ type: "text", text }] } as const;
    const send = {
      runId: runs[0]?.runId ?? env.runtime.uuid(),
      behavior: "queue",
      message,
      runAnchorMessageId: headId,
    } as const;
    try {
      await offer(thread, { method: "run/send", params: [send] }, { offerId: message.id, instanceId });
      return undefined;
    } catch (error) {
      await keepInDraft(thread, "selection", selection);
      return problemOf(error);
    }
  });
}
