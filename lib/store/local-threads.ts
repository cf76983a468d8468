import type { AgentStore, Chunk, Commit, ThreadChange, ThreadRecord } from "../agent/store.ts";
import type { Runtime } from "../io/runtime.ts";
import { MAIN_NS, type ThreadKey, threadKey } from "../model/thread.ts";
import { type Database, get, getAll, type Name, type Reading, type Writing } from "./database.ts";
import { connectionScope, type Scope, startingWith, threadScope } from "./ranges.ts";
import { INDEX_STORES, unindex } from "./search/indexer.ts";
import { queueText } from "./search/queue.ts";

export const LOCAL_STORES = ["localList", "localThreads", "localMessages", "localForks", "localChunks"] as const;

export async function dropLocal(tx: Writing, { threads, rows }: Scope): Promise<void> {
  await Promise.all([
    ...(["localList", "localThreads"] as const).map((name) => tx.objectStore(name).delete(threads)),
    ...(["localMessages", "localForks", "localChunks"] as const).map((name) => tx.objectStore(name).delete(rows)),
  ]);
}

/** If its record was set aside, a thread must not pass for empty: its next messages would overwrite the first. */
async function recordOf(tx: Reading, key: ThreadKey): Promise<ThreadRecord | undefined> {
  const record = await get(tx, "localThreads", key);
  if (record) return record;
  const last = await tx.objectStore("localMessages").openKeyCursor(startingWith(key), "prev");
  return last ? { headSeq: last.key[1], settings: {} } : undefined;
}

async function appendChunks(tx: Writing, key: ThreadKey, chunks: readonly Chunk[]): Promise<void> {
  const store = tx.objectStore("localChunks");
  const last = await store.openKeyCursor(startingWith(key), "prev");
  await store.put(chunks, [key, last ? last.key[1] + 1 : 0]);
}

async function applyChange(tx: Writing, key: ThreadKey, change: ThreadChange, now: number): Promise<void> {
  const { listed, record, messages = [], forks = [], chunks = [] } = change;
  const finished = messages.filter(({ role, status }) => role === "user" || status);
  const at = listed?.updatedAt ?? now;
  // Requests run in the order made, so the old chunks are gone before the new ones are numbered.
  await Promise.all([
    listed && tx.objectStore("localList").put(listed, key),
    record && tx.objectStore("localThreads").put(record, key),
    messages.length > 0 && tx.objectStore("localChunks").delete(startingWith(key)),
    ...messages.map((message) => tx.objectStore("localMessages").put({ thread: key, message }, [key, message.seq])),
    ...finished.map(({ id, seq }) => queueText(tx, [key, MAIN_NS, id], { at, seq, local: true })),
    ...forks.map((fork) => tx.objectStore("localForks").put(fork, [key, fork.parentSeq])),
    chunks.length > 0 && appendChunks(tx, key, chunks),
  ]);
}

/** The storage of the thread host that serves one connection from inside the worker. */
export function localThreads(
  database: Database,
  runtime: Runtime,
  connectionId: string,
  onText: () => void,
): AgentStore {
  const keyOf = (threadId: string | null) => threadKey(connectionId, threadId ?? "");
  return {
    list: () => database.read(["localList"], (tx) => getAll(tx, "localList", connectionScope(connectionId).threads)),

    load: (threadId) =>
      database.read(LOCAL_STORES, async (tx) => {
        const key = keyOf(threadId);
        const [record, forks, chunks] = await Promise.all([
          recordOf(tx, key),
          getAll(tx, "localForks", startingWith(key)),
          getAll(tx, "localChunks", startingWith(key)),
        ]);
        return record && { record, forks, chunks: chunks.flat() };
      }),

    async messages(threadId, fromSeq, toSeq) {
      if (fromSeq > toSeq) return [];
      const range = IDBKeyRange.bound([keyOf(threadId), fromSeq], [keyOf(threadId), toSeq]);
      const rows = await database.read(["localMessages"], (tx) => getAll(tx, "localMessages", range));
      return rows.map(({ message }) => message);
    },

    seqOf: (threadId, messageId) =>
      database.read(["localMessages"], async (tx) => {
        const ids = tx.objectStore("localMessages").index("id");
        return (await ids.getKey([keyOf(threadId), messageId]))?.[1];
      }),

    watermark: (threadId, clientId) =>
      database.read(["watermarks"], async (tx) => (await get(tx, "watermarks", [keyOf(threadId), clientId])) ?? 0),

    async commit({ remove, thread, watermarks = [] }: Commit) {
      // A search reads the index, and only a removal has to wait for that.
      const index: readonly Name[] = remove === undefined ? ["unindexed"] : INDEX_STORES;
      await database.write([...LOCAL_STORES, "watermarks", ...index], async (tx) => {
        if (remove !== undefined) {
          const scope = threadScope(keyOf(remove));
          await Promise.all([dropLocal(tx, scope), unindex(tx, scope.rows)]);
        }
        await Promise.all([
          thread && applyChange(tx, keyOf(thread.id), thread, runtime.now()),
          ...watermarks.map(({ threadId, clientId, seq }) =>
            tx.objectStore("watermarks").put(seq, [keyOf(threadId), clientId]),
          ),
        ]);
      });
      if (remove !== undefined || thread?.messages?.length) onText();
    },
  };
}
