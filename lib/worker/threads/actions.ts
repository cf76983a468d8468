/** What is done to a thread outside its outbox. Where a host cannot rename, archive or delete, it is done here. */
import type { Async, ThreadActions } from "../../model/action.ts";
import { ProblemError, problemOf } from "../../model/problem.ts";
import { threadKey } from "../../model/thread.ts";
import { titleOf } from "../../store/thread-row.ts";
import type { Core } from "../core.ts";
import { withLink } from "./attach.ts";
import type { Thread } from "./thread.ts";

type Params<Name extends keyof ThreadActions> = Parameters<ThreadActions[Name]>[0];

export function act<Name extends keyof ThreadActions>(thread: Thread, name: Name, params: Params<Name>) {
  return withLink(thread, ({ link }) => {
    const action = link.actions[name] as ((params: Params<Name>) => Promise<unknown>) | undefined;
    if (!action) throw new ProblemError("unsupported");
    return action(params);
  }) as ReturnType<Async<ThreadActions>[Name]>;
}

async function doneByHost<Name extends "rename" | "archive" | "delete">(
  thread: Thread,
  name: Name,
  params: Params<Name>,
) {
  if (!thread.onHost || !thread.server?.driver.capabilities.includes(name)) return false;
  try {
    await act(thread, name, params);
    return true;
  } catch (error) {
    if (["unsupported", "thread-gone"].includes(problemOf(error).code)) return false;
    throw error;
  }
}

export async function renameThread(thread: Thread, typed: string): Promise<void> {
  const title = typed.replace(/\s+/g, " ").trim();
  if (!title) return;
  const ownTitle = !(await doneByHost(thread, "rename", { title }));
  await thread.home.rows.patch(thread.key, { title, ownTitle });
}

export async function archiveThread(thread: Thread, archived: boolean): Promise<void> {
  const ownArchived = !(await doneByHost(thread, "archive", { archived }));
  await thread.home.rows.patch(thread.key, { archived, ownArchived });
}

export async function deleteThread({ rows, threads, current }: Core, thread: Thread): Promise<void> {
  if (thread.items.length > 0) throw new ProblemError("unsent-messages");
  await doneByHost(thread, "delete", {});
  const { key, row } = thread;
  // All that stays is this mark, so that a list which still has the thread does not bring it back.
  const mark = { key, hostId: row?.hostId, archived: false, updatedAt: 0, deleted: true };
  rows.remember(key, mark);
  thread.tether.close();
  await rows.remove([key]).catch((error) => {
    rows.remember(key, row);
    throw error;
  });
  threads.forget(thread);
  await rows.put([mark]);
  await current.ensure();
}

export async function forkThread({ env, rows, threads, current }: Core, thread: Thread, params: Params<"fork">) {
  const copy = await act(thread, "fork", params);
  const key = threadKey(thread.connectionId, copy.id);
  const { project } = thread.row ?? {};
  const row = { key, localTitle: titleOf(thread.row), archived: false, updatedAt: env.runtime.now(), project };
  await rows.put([{ ...row, ...(await rows.load(key)), opened: true }]);
  const { text } = copy;
  if (text) await threads.use(key, (fork) => fork.changeDraft(() => env.store.drafts.write(key, { text })));
  await current.open(key);
  return copy;
}
