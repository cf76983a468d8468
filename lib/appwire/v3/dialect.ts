/** All that is particular to v3. To drop it, delete this folder and its row in `versions.ts`. */
import type { Activity, Dialect } from "../dialect.ts";
import type { WireDelegate, WireJob } from "../wire.ts";
import { deleteSession, search } from "./routes.ts";
import { savedItem } from "./saved-item.ts";
import { TurnTranscript } from "./transcript.ts";

type Node = { readonly entries?: readonly { job?: WireJob; delegate?: WireDelegate & { child?: Node } }[] | null };
type Tail = { readonly tail?: string; readonly retainedStart?: number; readonly hasEarlier?: boolean };

function flatten(node: Node | undefined): Activity {
  const entries = node?.entries ?? [];
  const below = entries.map(({ delegate }) => flatten(delegate?.child));
  return {
    jobs: [...entries.flatMap(({ job }) => job ?? []), ...below.flatMap(({ jobs }) => jobs)],
    delegates: [...entries.flatMap(({ delegate }) => delegate ?? []), ...below.flatMap(({ delegates }) => delegates)],
  };
}

export const v3: Dialect = {
  listChanged: "evener/tree/changed",
  transcript: () => new TurnTranscript(),
  // It reports these only during a turn, or only when saved, though they always work.
  capabilities: ({ evener }) =>
    evener.kind === "subagent" ? {} : { ...evener.capabilities, steer: true, queue: true, forkFromTurn: true },
  mayBeAsking: () => true,
  knowsMutations: () => true,
  isRefusalFinal: () => true,
  async forkPoint(rpc, thread, item) {
    const { transcriptEntryIndex } = await savedItem(rpc, thread, item);
    return { sourceTurnId: String(transcriptEntryIndex) };
  },
  activity: async (rpc, ref) =>
    flatten((await rpc.request<{ data?: { root?: Node } }>("evener/jobs/list", { ref })).data?.root),
  async jobOutput(rpc, job, maxBytes) {
    const { data } = await rpc.request<{ data: Tail }>("evener/jobs/output", { ...job, maxBytes });
    return { text: data.tail ?? "", earlier: data.hasEarlier ? "more" : data.retainedStart ? "pruned" : "none" };
  },
  search,
  delete: deleteSession,
};
