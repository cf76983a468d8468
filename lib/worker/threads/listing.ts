import { Serial } from "../../io/serial.ts";
import { listen } from "../../io/signals.ts";
import { type ListedThread, type ThreadKey, threadKey } from "../../model/thread.ts";
import type { StoredThreadRow as Row } from "../../store/schema.ts";
import { hostIdOf } from "../../store/thread-row.ts";
import type { Server } from "../connections/connections.ts";
import type { Core } from "../core.ts";
import { mending } from "../mending.ts";

/** What a thread that is not attached learns from its host's list. Only an attach reads its needs and replies. */
function listedActivity(row: Row, { activity }: ListedThread): Partial<Row> {
  if (activity === row.activity) return {};
  const wasLive = row.activity === "running" || row.activity === "waiting";
  // Runs that failed before this browser knew of them are no news.
  const due = row.due || activity === "waiting" || wasLive || Boolean(row.needs?.length);
  return { activity, due };
}

function merged(row: Row, listed: ListedThread, attached: boolean): Row {
  return {
    ...row,
    title: row.ownTitle ? row.title : (listed.title ?? row.title),
    archived: row.ownArchived ? row.archived : listed.archived,
    updatedAt: Math.max(row.updatedAt, listed.updatedAt),
    project: listed.project ?? row.project,
    ...(!attached && listedActivity(row, listed)),
  };
}

/** The keys of a connection's threads by their host's ids. A thread made here keeps the key that it began with. */
export async function keysByHostId({ rows }: Core, connectionId: string): Promise<(hostId: string) => ThreadKey> {
  await rows.loadConnection(connectionId);
  const adopted = new Map(rows.on(connectionId).flatMap(({ hostId, key }) => (hostId ? [[hostId, key]] : [])));
  return (hostId) => adopted.get(hostId) ?? threadKey(connectionId, hostId);
}

/** Opens a connection's thread list, and merges it into the stored rows. */
export function followList(core: Core, server: Server): void {
  const { env, rows, threads, current } = core;
  const { id } = server.connection;
  const { link, signal } = server.list.open(server.life.signal, (signal) => server.backend.list(signal));
  let known: Map<string, ListedThread> | undefined;

  const merge = async () => {
    const keyOf = await keysByHostId(core, id);
    const list = link.threads.get();
    if (!list || signal.aborted) return;
    const before = known;
    const now = new Map(list.rows.map((listed) => [listed.id, listed]));

    const changes = list.rows.flatMap((listed) => {
      const key = keyOf(listed.id);
      const row = rows.get(key) ?? { key, archived: false, updatedAt: 0 };
      if (before?.get(listed.id) === listed || row.deleted) return [];
      return merged({ ...row, fresh: undefined }, listed, threads.find(key)?.link.status === "connected");
    });
    // A host may leave out threads that it has, so a row goes only if the list was all that was known of it.
    const gone = rows.on(id).filter((row) => {
      const left = !now.has(hostIdOf(row)) && (before?.has(hostIdOf(row)) ?? true);
      return left && !row.opened && !row.deleted && !threads.find(row.key);
    });
    await Promise.all([rows.put(changes), rows.remove(gone.map(({ key }) => key))]);
    known = now;
    const [only] = list.rows;
    await current.setSingle(id, list.single && only ? keyOf(only.id) : undefined);
  };

  const inOrder = new Serial();
  const mend = mending(env, signal, () => update());
  const update = () => void inOrder.run(merge).catch(mend);
  listen([link.threads], signal, update);
  update();
}
