import type { Async, ConnectionQueries } from "../../model/action.ts";
import type { Hub } from "./hub.ts";

type Model = { provider: string; model: string; displayName?: string; reasoningEffortLevels?: string[] };

/** What the pickers and the search ask of a hub. */
export function hubQueries(hub: Hub): Async<ConnectionQueries> {
  const rows = async <Row>(method: string, params: object) =>
    (await hub.request<{ data: Row[] | null }>(method, params)).data ?? [];
  return {
    models: ({ folder }) =>
      hub.ask(async () =>
        (await rows<Model>("model/list", { cwd: folder?.trim() || undefined })).map((row) => ({
          id: `${row.provider}/${row.model}`,
          name: row.displayName,
          efforts: row.reasoningEffortLevels,
        })),
      ),
    folders: ({ prefix }) =>
      hub.ask(() => (prefix ? rows<string>("evener/paths/complete", { prefix }) : rows("evener/projects/recent", {}))),
    search: ({ query }) =>
      hub.ask(async (dialect) => {
        const { live, past, inSessions } = await dialect.search(hub, query);
        const hits = [live, past, inSessions].flatMap((group) => group ?? []);
        const found = hits.map(({ ref, title, hits: [first] = [] }) => ({
          id: ref,
          title,
          snippet: first?.snippet.map(({ text }) => text).join(""),
        }));
        return [...new Map(found.map((hit) => [hit.id, hit])).values()];
      }),
  };
}
