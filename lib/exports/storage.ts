export { sessionNamespace } from "../outbox/stores/backend.ts";
export { STORAGE_FORMAT } from "../outbox/stores/format.ts";
export { indexedDbBackend } from "../outbox/stores/indexed-db.ts";
export { type ReadOutboxes, readOutboxes, subscribeOutboxes } from "../statewire/storage/read-outboxes.ts";
export { IndexedDbSession, KeyValueSessionStorage, MemorySessionStorage } from "../statewire/storage/sessions.ts";
