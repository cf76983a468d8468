import { LIST_PROTOCOL, THREAD_PROTOCOL } from "../../../agent/protocol.ts";
import type { ThreadList } from "../../../model/backend.ts";
import { type Fields, fieldsOf, listOf, stringOf } from "../../../model/fields.ts";
import { memoized } from "../../../model/memoized.ts";
import type { Activity, ListedThread } from "../../../model/thread.ts";
import { Cell } from "../../../model/watchable.ts";
import { Session } from "../../../statewire/client/session.ts";
import type { Offer } from "../../../statewire/wire/negotiation.ts";
import type { Instance } from "./call.ts";
import { linkOf } from "./link.ts";

/** The id of the thread at an address that is itself a thread. No path segment can be this. */
export const SINGLE_THREAD = ".";

/** The hello tells which of the two an address is. */
export const ADDRESS_OFFERS: readonly Offer[] = [
  { ...LIST_PROTOCOL, optional: true },
  { ...THREAD_PROTOCOL, optional: true },
];

const ACTIVITIES: readonly unknown[] = ["running", "waiting", "error"];

const readRow = memoized(({ id, title, status, updatedAt, activity }: Fields): ListedThread | undefined => {
  if (typeof id !== "string" || /^\.{0,2}$/.test(id)) return undefined;
  return {
    id,
    title: stringOf(title),
    archived: status === "archived",
    updatedAt: Date.parse(String(updatedAt)) || 0,
    activity: ACTIVITIES.includes(activity) ? (activity as Activity) : undefined,
  };
});

export function followList(instance: Omit<Instance, "offers">, signal: AbortSignal): ThreadList {
  const session = new Session({ ...instance, offers: ADDRESS_OFFERS }, signal);
  const threads = new Cell<ReturnType<ThreadList["threads"]["get"]>>(undefined);
  let list: unknown;
  const link = linkOf(session, () => {
    const { documents } = session;
    const next = documents.main(LIST_PROTOCOL.name);
    if (next !== list) {
      list = next;
      threads.set({ rows: listOf(fieldsOf(list).threads, readRow) });
    } else if (!list && !threads.get() && documents.main(THREAD_PROTOCOL.name)) {
      threads.set({ single: true, rows: [{ id: SINGLE_THREAD, archived: false, updatedAt: 0 }] });
    }
  });
  return { ...link, threads };
}
