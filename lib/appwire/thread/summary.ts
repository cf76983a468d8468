import type { Activity, ListedThread } from "../../model/thread.ts";
import type { Thread } from "../wire.ts";

export const isDormant = ({ status }: Thread): boolean => status.type === "notLoaded" || status.type === "closed";

export const instanceOf = ({ evener, id }: Thread): string => evener.instanceId ?? id;

/** Until a session has a title, a hub makes one up from its id. */
export function titleOf({ id, name, preview }: Thread): string | undefined {
  return [name, preview].find((title) => title && title !== id && title !== `session ${id.slice(-6)}`);
}

/** `awaiting` follows any reply, so it alone is no need. */
function activityOf({ status, evener }: Thread, isBlocked: boolean): Activity | undefined {
  if (isBlocked || evener.askPending || evener.pendingEscalations?.length) return "waiting";
  if (status.type === "active") return "running";
  return status.type === "systemError" ? "error" : undefined;
}

export function rowOf(thread: Thread, isBlocked: boolean): ListedThread {
  return {
    id: thread.evener.ref,
    title: titleOf(thread),
    archived: false,
    updatedAt: thread.updatedAt * 1000,
    activity: isDormant(thread) ? undefined : activityOf(thread, isBlocked),
    project: thread.projectPath || thread.cwd || undefined,
  };
}
