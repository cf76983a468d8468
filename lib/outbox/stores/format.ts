import * as z from "zod/mini";
import type { SessionRecord } from "../record.ts";

/** The version of the records that key-value sessions write. */
export const STORAGE_FORMAT = 6;

export type StoredSession = { readonly savedAt: number; readonly record: SessionRecord };

const command = { id: z.string(), method: z.string(), params: z.array(z.unknown()), ts: z.number() };

export const entryShape = z.object({ ...command, rank: z.number(), seq: z.optional(z.int()) });

const laneShape = z.object({
  nextSeq: z.int(),
  commands: z.array(z.extend(entryShape, { seq: z.int() })),
  outbox: z.optional(z.array(entryShape)),
  outcomes: z.optional(z.array(z.object({ id: z.string(), by: z.string() }))),
  inbox: z.optional(z.array(z.object(command))),
});

const storedShape = z.object({
  principal: z.string(),
  savedAt: z.number(),
  clientId: z.string(),
  lanes: z.record(z.string(), laneShape),
});

export function formatSession(principal: string, { savedAt, record }: StoredSession): string {
  return JSON.stringify({ format: STORAGE_FORMAT, principal, savedAt, clientId: record.clientId, lanes: record.lanes });
}

/** What is not JSON is `corrupt`, as after a torn write. JSON that is no session of this principal's throws. */
export function parseSession(principal: string, key: string, text: string): StoredSession | "corrupt" {
  let json: ({ format?: unknown; principal: string; savedAt: number } & SessionRecord) | null;
  try {
    json = JSON.parse(text);
  } catch {
    return "corrupt";
  }
  const refusal = (why: string) => new Error(`statewire: the session stored at ${JSON.stringify(key)} ${why}`);
  if (typeof json?.format === "number" && json.format !== STORAGE_FORMAT) {
    throw refusal(`has format ${json.format}, and this version reads only ${STORAGE_FORMAT}`);
  }
  if (json?.format !== STORAGE_FORMAT || !storedShape.safeParse(json).success) throw refusal("is malformed");
  if (json.principal !== principal) throw refusal("belongs to another principal");
  return { savedAt: json.savedAt, record: { clientId: json.clientId, lanes: json.lanes } };
}
