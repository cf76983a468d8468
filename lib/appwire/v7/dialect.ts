import type { JobOutput } from "../../model/work.ts";
import type { Dialect, Rpc } from "../dialect.ts";
import { AppwireError } from "../error.ts";
import { type JobOutputPage, joinJobOutput, parseJobOutputPage } from "../job-output.ts";
import type { WireDelegate, WireJob } from "../wire.ts";
import { LayeredTranscript } from "./transcript.ts";

const MAX_OUTPUT_PAGE_BYTES = 64 * 1024;

type Rows = { jobs: WireJob; delegates: WireDelegate };
type Listing<Name extends keyof Rows> = { [Key in Name]?: Rows[Name][] } & { page: { nextCursor?: string } };

async function listAll<Name extends keyof Rows>(rpc: Rpc, ref: string, name: Name): Promise<Rows[Name][]> {
  const rows: Rows[Name][] = [];
  let cursor: string | undefined;
  do {
    const listing: Listing<Name> = await rpc.request(`evener/thread/${name}/list`, { ref, scope: "subtree", cursor });
    rows.push(...(listing[name] ?? []));
    cursor = listing.page.nextCursor;
  } while (cursor);
  return rows;
}

async function jobOutput(rpc: Rpc, job: object, bytes: number): Promise<JobOutput> {
  const pages: JobOutputPage[] = [];
  try {
    for (let left = bytes; left > 0;) {
      const params = { ...job, maxBytes: Math.min(left, MAX_OUTPUT_PAGE_BYTES), beforeBytes: pages[0]?.offsetBytes };
      const page = parseJobOutputPage((await rpc.request<{ data: unknown }>("evener/jobs/output", params)).data);
      pages.unshift(page);
      if (page.bytes.length === 0 || page.offsetBytes <= page.retainedStartBytes) break;
      left -= page.bytes.length;
    }
    return joinJobOutput(pages);
  } catch (error) {
    if (!(error instanceof AppwireError && error.info === "jobOutputPruned")) throw error;
    return { ...joinJobOutput(pages), earlier: "pruned" };
  }
}

export const v7: Dialect = {
  listChanged: "evener/navigation/invalidated",
  transcript: () => new LayeredTranscript(),
  capabilities: ({ evener }) => evener.capabilities,
  mayBeAsking: ({ evener }) => evener.askPending === true,
  knowsMutations: ({ evener }) => evener.mutationStateAuthoritative === true,
  isRefusalFinal: (cause) => cause === "journaledRejection",
  forkPoint: async (_rpc, _thread, item) => ({ sourceItemKey: item.transcriptKey }),
  async activity(rpc, ref) {
    const [jobs, delegates] = await Promise.all([listAll(rpc, ref, "jobs"), listAll(rpc, ref, "delegates")]);
    return { jobs, delegates };
  },
  jobOutput,
  search: (rpc, query) => rpc.request("evener/search", { query }),
  delete: (rpc, ref) => rpc.request("evener/session/delete", { ref }),
};

export const v8: Dialect = {
  ...v7,
  modelFence: ({ instanceId, bootGeneration }, clientMutationId) => ({
    clientMutationId,
    expectedInstanceId: instanceId,
    expectedBootGeneration: bootGeneration,
  }),
};
