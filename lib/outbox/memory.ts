import type { SessionRecord, SessionStorage } from "./record.ts";

/** A session that lasts as long as this object. */
export function memoryStorage(record: SessionRecord | null = null): SessionStorage {
  let current = record;
  return {
    durable: false,
    load: () => current,
    save(next) {
      current = next;
    },
  };
}
