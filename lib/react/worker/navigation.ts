import { type ThreadKey, threadKey } from "../../model/thread.ts";
import { Cell, type Watchable } from "../../model/watchable.ts";
import { afterPaint } from "../after-paint.ts";
import { app } from "./app.ts";
import { Draft } from "./draft.ts";
import { openPortLink } from "./port-link.ts";
import { ThreadLink, type ThreadLinkOptions } from "./thread-link.ts";
import { untilAnswered } from "./worker-link.ts";

export type OpenThread = { readonly link: ThreadLink; readonly draft: Draft };

const shown = new Cell<OpenThread | undefined>(undefined);
let followed: ThreadKey | undefined;
let ownMoves = 0;

/** The thread on show. It changes in the click that asks for it, so the next key cannot land in the old one. */
export const shownThread: Watchable<OpenThread | undefined> = shown;

/** Opens a thread's port. The caller closes its link. */
export function connectThread(key: ThreadKey, options?: ThreadLinkOptions): OpenThread {
  const link = new ThreadLink(openPortLink, key, { ...options, afterPaint });
  return { link, draft: new Draft(link) };
}

function show(key: ThreadKey, options?: ThreadLinkOptions): void {
  replace(connectThread(key, options));
  reportVisibility();
}

function replace(thread: OpenThread | undefined): void {
  const old = shown.get();
  shown.set(thread);
  void old?.draft.settled().then(() => old.link.close());
}

function reportVisibility(): void {
  shown.get()?.link.setVisible(document.visibilityState === "visible");
}

function showCurrent(): void {
  const { current } = app.get();
  if (current === shown.get()?.link.key) return;
  if (current) show(current);
  else replace(undefined);
}

function follow(): void {
  const { current } = app.get();
  if (current === followed) return;
  followed = current;
  if (ownMoves === 0) showCurrent();
}

async function move(told: Promise<unknown>): Promise<void> {
  ownMoves++;
  try {
    await told;
  } catch (error) {
    showCurrent();
    throw error;
  } finally {
    ownMoves--;
  }
}

/** Shows the worker's current thread from now on. Resolves once the first can be painted. */
export async function followCurrentThread(): Promise<void> {
  app.subscribe(follow);
  document.addEventListener("visibilitychange", reportVisibility);
  await app.ready;
  follow();
  await shown.get()?.link.ready;
}

export function openThread(key: ThreadKey, messageId?: string): Promise<void> {
  const link = shown.get()?.link;
  if (link?.key !== key) show(key, { at: messageId });
  else if (messageId) link.jumpTo(messageId);
  return move(untilAnswered(() => app.call("thread/open", { key })));
}

/** Begins a thread. The worker carries the draft of an unsent one over to it. */
export function newThread(connectionId: string): Promise<void> {
  const key = threadKey(connectionId, crypto.randomUUID());
  const created = move(untilAnswered(() => app.call("thread/new", { key })));
  show(key, { created });
  return created;
}
