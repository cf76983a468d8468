/**
 * A fork names a message by its place in the saved transcript. A running daemon reports its place in the model's
 * context instead, which is another once that was compacted or repaired: the fork would fail, or begin at the wrong
 * message. Only a session with no daemon is read from what is saved, so the place is looked up in a passing copy.
 */
import { ProblemError } from "../../model/problem.ts";
import type { Rpc } from "../dialect.ts";
import type { Item, PageResult, Thread } from "../wire.ts";
import { deleteSession } from "./routes.ts";

const PAGE_TURNS = 200;

async function findSaved(rpc: Rpc, ref: string, { clientMutationId, text }: Item): Promise<Item> {
  const isIt = (item: Item) =>
    item.type === "userMessage" && (clientMutationId ? item.clientMutationId === clientMutationId : item.text === text);
  let cursor: string | undefined;
  do {
    const page = await rpc.request<PageResult>("thread/turns/list", { ref, cursor, limit: PAGE_TURNS });
    const found = page.data?.flatMap(({ items }) => items ?? []).findLast(isIt);
    if (found) return found;
    cursor = page.nextCursor;
  } while (cursor);
  throw new ProblemError("refused", "the message is not in the saved transcript");
}

export async function savedItem(rpc: Rpc, thread: Thread, item: Item): Promise<Item> {
  if (thread.status.type === "notLoaded") return item;
  const copy = await rpc.request<{ thread: Thread }>("thread/fork", { ref: thread.evener.ref, aside: true });
  const { ref } = copy.thread.evener;
  try {
    return await findSaved(rpc, ref, item);
  } finally {
    // A copy that stays is only a session too many, and no reason to refuse the fork.
    await deleteSession(rpc, ref).catch(() => {});
  }
}
