import type { Async, ConnectionQueries } from "../../model/action.ts";
import { ProblemError } from "../../model/problem.ts";
import { parseThreadKey } from "../../model/thread.ts";
import type { Core } from "../core.ts";
import { keysByHostId } from "../threads/listing.ts";

export function queryOf<Name extends keyof ConnectionQueries>({ connections }: Core, id: string, name: Name) {
  const query = connections.get(id).backend.queries[name];
  if (!query) throw new ProblemError("unsupported");
  return query as Async<ConnectionQueries>[Name];
}

/** A server's own search. Each hit gets a row, without which it would open as a new thread. */
export async function searchServer(core: Core, id: string, query: string) {
  const { rows } = core;
  const [hits, keyOf] = await Promise.all([queryOf(core, id, "search")({ query }), keysByHostId(core, id)]);
  const kept = hits.map((hit) => ({ ...hit, key: keyOf(hit.id) })).filter(({ key }) => !rows.get(key)?.deleted);
  await rows.put(kept.map(({ key, title }) => rows.get(key) ?? { key, title, archived: false, updatedAt: 0 }));
  return kept.map(({ key, title, snippet }) => ({ id: parseThreadKey(key).id, title, snippet }));
}
