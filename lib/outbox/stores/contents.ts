/** What a record holds, and what of it can go when room is short. */
import type { CommandUpdate, OutboxCommand, SessionRecord, StoredSettled } from "../record.ts";

/** Decodes a settled command for the application. The wire's encoding is not known here. */
export type UpdateOf = (protocol: string, settled: StoredSettled) => CommandUpdate;

export function unsettled({ lanes }: SessionRecord): OutboxCommand[] {
  return Object.values(lanes).flatMap(({ commands, outbox = [] }) => [...commands, ...outbox]);
}

function undelivered({ lanes }: SessionRecord): StoredSettled[] {
  return Object.values(lanes).flatMap(({ inbox = [] }) => inbox);
}

export function isEmpty(record: SessionRecord): boolean {
  return unsettled(record).length === 0 && undelivered(record).length === 0;
}

export function addsEntry(before: SessionRecord | null, after: SessionRecord): boolean {
  const known = new Set(before ? unsettled(before).map(({ id }) => id) : []);
  return unsettled(after).some(({ id }) => !known.has(id));
}

/** The settled updates that still have their payloads, in the order in which they lose them. */
export function compactable(record: SessionRecord): StoredSettled[] {
  return undelivered(record)
    .filter(({ compacted }) => !compacted)
    .sort((a, b) => Number(!a.failure) - Number(!b.failure) || a.ts - b.ts);
}

/** The record without the payloads of these settled updates. */
export function compact(record: SessionRecord, updates: readonly StoredSettled[]): SessionRecord {
  const chosen = new Set(updates);
  const strip = (update: StoredSettled): StoredSettled => {
    if (!chosen.has(update)) return update;
    const { meta: _meta, result, ...kept } = update;
    return { ...kept, params: [], ...(result && { result: { value: [] } }), compacted: true };
  };
  const lanes = Object.entries(record.lanes).map(([name, lane]) => [
    name,
    lane.inbox ? { ...lane, inbox: lane.inbox.map(strip) } : lane,
  ]);
  return { ...record, lanes: Object.fromEntries(lanes) };
}

/** What the application will never hear of once this record is evicted. */
export function droppedWith({ lanes }: SessionRecord, updateOf: UpdateOf): CommandUpdate[] {
  return Object.entries(lanes).flatMap(([protocol, { inbox = [], commands, outbox = [] }]) => {
    const settled: StoredSettled[] = [
      ...inbox,
      ...commands.map((stamp) => ({ ...stamp, failure: { fate: "lost", cause: "session-lost" } as const })),
      ...outbox.map((entry) => ({ ...entry, failure: { fate: "aborted", cause: "removed" } as const })),
    ];
    return settled.map((one) => updateOf(protocol, one));
  });
}
