import { z } from "zod";
import { memoized } from "../../model/memoized.ts";
import type { ListedThread } from "../../model/thread.ts";
import { HostDocument } from "../../statewire/host/document.ts";
import { StatewireReject } from "../../statewire/host/reject.ts";
import type { Handler, Ledger, Service } from "../../statewire/host/service.ts";
import type { Agent } from "../agent.ts";
import type { Listing } from "../listing.ts";
import { LIST_PROTOCOL, type ListDocument, type ListEntry, type ListMethods } from "../protocol.ts";
import type { Watermark } from "../store.ts";
import { committing, parse, rejectionOf } from "./handlers.ts";
import { failAttach } from "./thread-documents.ts";

export const ThreadId = z.string().min(1).max(256);
const Named = z.object({ threadId: ThreadId });
const Renamed = Named.extend({ title: z.string().trim().max(1000) });

export type ListHome = {
  readonly agent: Agent;
  readonly ledger: Ledger;
  /** Runs the task in turn with the loading of threads. */
  withListing<Result>(task: (listing: Listing) => Result | Promise<Result>): Promise<Result>;
  /** Ends the thread's run and its attaches, if it is loaded. */
  evict(threadId: string): Promise<void>;
};

/** The `harness-sdk-threads` protocol. */
export function listService({ agent, ledger, withListing, evict }: ListHome): Service {
  let document: HostDocument<ListDocument> | undefined;

  const command = <Schema extends z.ZodType>(
    schema: Schema,
    run: (params: z.output<Schema>, listing: Listing, watermarks: readonly Watermark[]) => Promise<void>,
  ) =>
    committing(null, (input, watermarks) =>
      withListing((listing) => run(parse(schema, input, "invalid-params"), listing, watermarks)),
    );
  const archive = (archived: boolean) =>
    command(Named, ({ threadId: id }, listing, watermarks) =>
      listing.commit({ id }, watermarks, (row) => ({ ...known(id, row), archived })),
    );

  const handlers: Record<keyof ListMethods, Handler> = {
    "thread/create": command(Named, ({ threadId: id }, listing, watermarks) =>
      listing.commit({ id }, watermarks, (row) => {
        if (row) throw new StatewireReject(`There is a thread ${id} already.`, { code: "duplicate-id" });
        return listing.fresh(id);
      }),
    ),
    "thread/rename": command(Renamed, ({ threadId: id, title }, listing, watermarks) =>
      listing.commit({ id }, watermarks, (row) => ({ ...known(id, row), title: title || undefined })),
    ),
    "thread/archive": archive(true),
    "thread/unarchive": archive(false),
    "thread/delete": command(Named, async ({ threadId: id }, listing, watermarks) => {
      known(id, listing.row(id));
      await evict(id);
      await listing.remove(id, watermarks);
    }),
    "models/list": () => agent.models().catch((error) => Promise.reject(rejectionOf(error))),
  };

  return {
    ledger,
    protocols: [LIST_PROTOCOL],
    commands: () => handlers,
    attach: (attach) =>
      withListing((listing) => {
        document ??= documentOf(listing);
        attach.include(document);
      }).catch((error) => failAttach(attach, error)),
  };
}

function known(id: string, row: ListedThread | undefined): ListedThread {
  if (!row) throw new StatewireReject(`There is no thread ${id}.`, { code: "unknown-thread" });
  return row;
}

/** An entry that keeps its identity costs the document's diff nothing. */
const entryOf = memoized(
  ({ id, title, archived, updatedAt, activity }: ListedThread): ListEntry => ({
    id,
    title,
    status: archived ? "archived" : "regular",
    updatedAt: new Date(updatedAt).toISOString(),
    activity,
  }),
);

function documentOf({ rows }: Listing): HostDocument<ListDocument> {
  const read = () => ({ threads: rows.get().map(entryOf) });
  const document = new HostDocument({ protocol: LIST_PROTOCOL.name, main: true, value: read() });
  rows.subscribe(() => document.set(read()));
  return document;
}
