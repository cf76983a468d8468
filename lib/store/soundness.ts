import type { StoreNames } from "idb";
import * as z from "zod/mini";
import { CONNECTION_KINDS } from "../model/connection.ts";
import { entryShape } from "../outbox/stores/format.ts";
import type { Schema } from "./schema.ts";

const list = z.array(z.object({}));
const message = z.object({ id: z.string(), seq: z.number(), role: z.string(), parts: list });
const address = z.string().check(z.refine((text) => URL.canParse(text)));
const listed = { archived: z.boolean(), updatedAt: z.number(), title: z.optional(z.string()) };

/** What the code relies on in each kind of record. What a host put inside one is checked where it comes in. */
const SHAPES: { readonly [Store in StoreNames<Schema>]?: z.ZodMiniType } = {
  connections: z.object({
    id: z.string(),
    kind: z.enum(CONNECTION_KINDS),
    name: z.string(),
    address,
    token: z.string(),
  }),
  threads: z.object({ row: z.object({ ...listed, key: z.string(), needs: z.optional(list) }) }),
  states: z.object({ status: z.string(), runs: list, capabilities: z.array(z.string()), settings: z.object({}) }),
  drafts: z.object({ draft: z.object({ text: z.string(), attachments: list }), attachments: z.array(z.string()) }),
  attachments: z.instanceof(Blob),
  sessions: z.object({
    revision: z.string(),
    clientId: z.string(),
    lanes: z.record(z.string(), z.object({ nextSeq: z.number() })),
  }),
  entries: z.object({
    thread: z.string(),
    lane: z.string(),
    entry: entryShape,
    attachments: z.array(z.string()),
  }),
  cachedThreads: z.object({ bytes: z.number(), heads: z.array(z.array(z.nullable(z.string()))) }),
  cachedMessages: z.object({ message, bytes: z.number() }),
  cacheSize: z.number(),
  localList: z.object({ ...listed, id: z.string() }),
  localThreads: z.object({ headSeq: z.number(), settings: z.object({}) }),
  localMessages: z.object({ message }),
  localForks: z.object({ parentSeq: z.number(), children: list }),
  localChunks: z.array(z.object({ part: z.number(), text: z.string() })),
  watermarks: z.number(),
  unindexed: z.object({ at: z.number(), seq: z.number() }),
  documents: z.object({ terms: z.string() }),
  pages: z.object({ segment: z.number(), page: z.string() }),
  segments: z.object({ at: z.instanceof(Float64Array), seq: z.instanceof(Uint32Array) }),
};

const SETTING_SHAPES = new Map<IDBValidKey | undefined, z.ZodMiniType>([
  ["current", z.object({ key: z.optional(z.string()), fresh: z.string() })],
  ["announced", z.array(z.string())],
]);

/** A setting's shape goes by its `key`. */
export function isSound(store: StoreNames<Schema>, value: unknown, key?: IDBValidKey): boolean {
  const shape = store === "settings" ? SETTING_SHAPES.get(key) : SHAPES[store];
  return shape?.safeParse(value).success ?? true;
}
