import { listen } from "../../io/signals.ts";
import type { WindowLink } from "../../model/backend.ts";
import type { MessageWindow, WindowRequest } from "../../model/thread.ts";
import type { Thread } from "./thread.ts";

const WRITE_DELAY_MS = 250;

/** Stays the same while the last part of a window only grows. */
export function shapeOf({ messages }: MessageWindow): string {
  const last = messages.at(-1);
  const part = last?.parts.at(-1);
  const empty = part && "text" in part && part.text === "";
  const state = part && "state" in part && part.state;
  return [messages[0]?.id, last?.id, last?.status, last?.parts.length, state, empty].join();
}

/**
 * Runs `write` a little after it was asked for, once however often, and before `signal` ends at the latest. When the
 * thread's work ends it runs at once, since that is when a user quits the browser.
 */
function deferred(thread: Thread, signal: AbortSignal, write: () => Promise<void>): () => void {
  const { env } = thread.home;
  let wasRunning = false;
  let cancel: (() => void) | undefined;
  const run = () => {
    cancel?.();
    cancel = undefined;
    if (!env.signal.aborted) write().catch(env.report);
  };
  const runIfAsked = () => cancel && run();
  signal.addEventListener("abort", runIfAsked);
  return () => {
    cancel ??= env.runtime.after(WRITE_DELAY_MS, run);
    const isRunning = thread.state.status === "running";
    const isOver = wasRunning && !isRunning && !thread.outbox.entries.some(({ state }) => state === "queued");
    if (isOver) queueMicrotask(runIfAsked);
    wasRunning = isRunning;
  };
}

/** Keeps what a window shows until `signal`. A streaming reply is written as it changes shape, never per token. */
export function cacheWindow(thread: Thread, request: WindowRequest, window: WindowLink, signal: AbortSignal): void {
  const { env } = thread.home;
  let written: MessageWindow | undefined;
  const write = deferred(thread, signal, async () => {
    const content = window.content.get();
    if (!content || content === written || !thread.attachable) return;
    if (written && !signal.aborted && thread.state.status === "running" && shapeOf(written) === shapeOf(content))
      return;
    written = content;
    await env.store.cache.write(thread.key, request, content);
  });
  listen([window.content, thread.confirmed], signal, write);
  write();
}

/** Keeps the confirmed state until `signal`, and forgets the messages of a thread that was cleared. */
export function cacheState(thread: Thread, signal: AbortSignal): void {
  const { env } = thread.home;
  let instanceId = thread.confirmed.get()?.instanceId;
  const write = deferred(thread, signal, async () => {
    if (thread.attachable) await env.store.threads.putState(thread.key, thread.state);
  });
  listen([thread.confirmed], signal, () => {
    const now = thread.state.instanceId;
    if (instanceId && now && now !== instanceId) env.store.cache.clear(thread.key).catch(env.report);
    instanceId = now ?? instanceId;
    write();
  });
}
