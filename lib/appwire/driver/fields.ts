import type { Notification, Thread } from "../wire.ts";

const withEvener = (thread: Thread, fields: Partial<Thread["evener"]>): Thread => ({
  ...thread,
  evener: { ...thread.evener, ...fields },
});

/** Applies a notification to a thread's own fields. Its transcript and queue are held elsewhere. */
export function foldFields(thread: Thread, { method, params }: Notification): Thread {
  const { evener } = thread;
  const escalationsBut = (id: string) => evener.pendingEscalations?.filter((held) => held.escalationId !== id) ?? [];
  switch (method) {
    case "thread/status/changed": {
      const { status, capabilities = evener.capabilities, askPending = evener.askPending } = params;
      return withEvener({ ...thread, status }, { capabilities, askPending });
    }
    case "evener/thread/name/changed":
      return { ...thread, name: params.name };
    case "thread/model/changed": {
      const { modelProvider, model, reasoningEffortLevels } = params;
      return withEvener({ ...thread, modelProvider: `${modelProvider}/${model}` }, { reasoningEffortLevels });
    }
    case "thread/reasoning-effort/changed":
      return withEvener(thread, { reasoningEffort: params.reasoningEffort });
    case "evener/goal/updated":
      return withEvener(thread, { goal: params.goal });
    case "evener/sandbox/escalation/requested":
      return withEvener(thread, { pendingEscalations: [...escalationsBut(params.escalationId), params] });
    case "evener/sandbox/escalation/resolved":
      return withEvener(thread, { pendingEscalations: escalationsBut(params.escalationId) });
    default:
      return thread;
  }
}

/** Takes from a read what a hub never announces. The rest may be older than a notification already applied. */
export function withUnannounced(thread: Thread, read: Thread): Thread {
  const { contextUsed, contextWindow, cost, failure, diagnostics } = read.evener;
  const { preview, gitInfo } = read;
  return withEvener({ ...thread, preview, gitInfo }, { contextUsed, contextWindow, cost, failure, diagnostics });
}
