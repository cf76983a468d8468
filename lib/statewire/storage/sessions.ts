import { resource } from "@assistant-ui/tap";
import { memoryStorage } from "../../outbox/memory.ts";
import type { EvictEvent as Eviction, SessionStorage } from "../../outbox/record.ts";
import type * as Stores from "../../outbox/stores/backend.ts";
import { type IndexedDbOptions, indexedDbSession } from "../../outbox/stores/indexed-db.ts";
import { type KeyValueOptions, KeyValueSession } from "../../outbox/stores/key-value.ts";
import { useFixedPrincipal, useSession } from "./use-session.ts";

function useKeyValueSession(options: KeyValueOptions): SessionStorage {
  const place = [options.namespace, options.key];
  return useSession((given, environment) => new KeyValueSession(given, environment), options, place);
}

/** A durable session in any store of strings, for one client at a time. */
export const KeyValueSessionStorage = resource(useKeyValueSession);

export declare namespace KeyValueSessionStorage {
  type Backend = Stores.Backend;
  type Codec = Stores.Codec;
  type EvictEvent = Eviction;
  type Options = KeyValueOptions;
}

function useIndexedDbSession(options: IndexedDbOptions): SessionStorage {
  return useSession(indexedDbSession, options, [options.database, options.namespace, options.key]);
}

/** A durable session in IndexedDB, shared by every tab and worker that mounts it. */
export const IndexedDbSession = resource(useIndexedDbSession);

export declare namespace IndexedDbSession {
  type Options = IndexedDbOptions;
}

const memorySessions = new Map<string, SessionStorage>();

function useMemorySession({ principal, scope }: { principal: string; scope: string }): SessionStorage {
  useFixedPrincipal(principal);
  const key = JSON.stringify([principal, scope]);
  const session = memorySessions.get(key) ?? memoryStorage();
  memorySessions.set(key, session);
  return session;
}

/** A session in the page's memory. It outlasts a remount, but not a reload. */
export const MemorySessionStorage = resource(useMemorySession);
