import type { DBSchema, IDBPDatabase } from "idb";
import type { Chunk, Fork, ThreadRecord } from "../agent/store.ts";
import type { Draft } from "../model/attachment.ts";
import type { Connection } from "../model/connection.ts";
import type { Message } from "../model/message.ts";
import type { ListedThread, ThreadKey, ThreadSetup, ThreadState, WindowMessage } from "../model/thread.ts";
import type { Need } from "../model/view.ts";
import type { OutboxCommand, SessionCommand, SessionLane } from "../outbox/record.ts";

export const DATABASE = "sidewire";
/** The database's version. Any change to what is stored takes a new one, so that an older build refuses to open it. */
export const FORMAT = 1;

export type StoredThreadRow = Omit<ListedThread, "id"> & {
  readonly key: ThreadKey;
  /** The host's id for it, once the host has one. */
  readonly hostId?: string;
  /** Stands in for a title that the host does not give. */
  readonly localTitle?: string;
  /** Not listed, since nothing was sent to it yet. */
  readonly fresh?: boolean;
  /** Not listed, and kept only so that a host which cannot delete does not bring it back. */
  readonly deleted?: boolean;
  /** It has no host. The cache holds the only copy of its messages, and so never evicts them. */
  readonly imported?: boolean;
  /** It was attached here at some time. */
  readonly opened?: boolean;
  /** Its host has news that was not read yet. */
  readonly due?: boolean;
  /** Set here because the host cannot, so the host's list does not override them. */
  readonly ownTitle?: boolean;
  readonly ownArchived?: boolean;
  readonly needs?: readonly Need[];
  /** The ids of the needs that the user dismissed. */
  readonly dismissed?: readonly string[];
};

export type StoredDraft = Draft & { readonly setup?: ThreadSetup; readonly by?: string };

export type EntryRow = {
  readonly thread: ThreadKey;
  readonly lane: string;
  readonly entry: OutboxCommand | SessionCommand;
  readonly attachments: readonly string[];
};

/** A session record without its entries. */
export type SessionRow = {
  /** New with each write, so that a reader learns from this row alone that the entries it has are current. */
  readonly revision: string;
  readonly clientId: string;
  readonly lanes: Readonly<Record<string, Omit<SessionLane, "commands" | "outbox">>>;
};

/** A message with its neighbours as last seen. `null` is an end of the branch; an absent link is a gap. */
export type CachedRow = {
  readonly message: WindowMessage;
  readonly order: [thread: ThreadKey, ns: string, seq: number];
  readonly previous?: string | null;
  readonly next?: string | null;
  readonly bytes: number;
  /** When it was written, as near as is known. */
  readonly at: number;
};

export type CachedThread = {
  readonly bytes: number;
  /** Absent if it is never to be evicted. Its bytes are then not counted. */
  readonly usedAt?: number;
  /** Namespace and last message; `null` where the namespace was empty. */
  readonly heads: readonly (readonly [string, string | null])[];
};

/** A thread, a namespace and a message id. A title has an empty namespace and id. */
export type TextKey = [thread: ThreadKey, ns: string, id: string];

/** What is known of a text without reading it. A later `at`, and then a higher `seq`, is newer. */
export type TextFacts = { readonly at: number; readonly seq: number; readonly local?: true };

/** IndexedDB numbers each as it is added. */
export type SearchDocument = TextFacts & { readonly number: number; readonly key: TextKey; readonly terms: string };

export type Segment = {
  readonly number: number;
  /** By a document's offset in the segment. `at` is NaN for one that is gone. */
  readonly at: Float64Array;
  readonly seq: Uint32Array;
  /** Its pages still have the words of a document that is gone. */
  readonly stale?: 1;
};

export interface Schema extends DBSchema {
  connections: { key: string; value: Connection };
  settings: { key: string; value: unknown };
  threads: { key: ThreadKey; value: { row: StoredThreadRow; active?: 1 }; indexes: { active: 1 } };
  states: { key: ThreadKey; value: ThreadState };
  drafts: { key: ThreadKey; value: { draft: StoredDraft; attachments: string[] }; indexes: { attachments: string } };
  attachments: { key: string; value: Blob };
  sessions: { key: ThreadKey; value: SessionRow };
  entries: { key: [ThreadKey, string]; value: EntryRow; indexes: { attachments: string } };
  accepted: { key: [ThreadKey, string]; value: number };
  cachedThreads: { key: ThreadKey; value: CachedThread; indexes: { usedAt: number } };
  cachedMessages: { key: TextKey; value: CachedRow; indexes: { order: CachedRow["order"] } };
  cacheSize: { key: "bytes"; value: number };
  localList: { key: ThreadKey; value: ListedThread };
  localThreads: { key: ThreadKey; value: ThreadRecord };
  localMessages: {
    key: [ThreadKey, number];
    value: { thread: ThreadKey; message: Message };
    indexes: { id: [ThreadKey, string] };
  };
  localForks: { key: [ThreadKey, number]; value: Fork };
  localChunks: { key: [ThreadKey, number]; value: readonly Chunk[] };
  watermarks: { key: [ThreadKey, string]; value: number };
  unindexed: { key: TextKey; value: TextFacts };
  documents: { key: number; value: SearchDocument; indexes: { key: TextKey } };
  segments: { key: number; value: Segment; indexes: { stale: 1 } };
  pages: { key: [bucket: number, segment: number]; value: { segment: number; page: string } };
  setAside: { key: number; value: { store: string; key: IDBValidKey; value: unknown } };
}

/** Made from `documents` alone, and of use only together. Without them a query scans every document. */
export const SEALED_STORES = ["segments", "pages"] as const;

export function createSchema(database: IDBPDatabase<Schema>): void {
  const unindexedStores = [
    "connections",
    "settings",
    "states",
    "attachments",
    "sessions",
    "accepted",
    "cacheSize",
    "localList",
    "localThreads",
    "localForks",
    "localChunks",
    "watermarks",
    "unindexed",
    "pages",
  ] as const;
  for (const name of unindexedStores) database.createObjectStore(name);

  database.createObjectStore("threads").createIndex("active", "active");
  for (const name of ["drafts", "entries"] as const) {
    database.createObjectStore(name).createIndex("attachments", "attachments", { multiEntry: true });
  }
  database.createObjectStore("cachedThreads").createIndex("usedAt", "usedAt");
  database.createObjectStore("cachedMessages").createIndex("order", "order");
  database.createObjectStore("localMessages").createIndex("id", ["thread", "message.id"], { unique: true });
  database.createObjectStore("documents", { keyPath: "number", autoIncrement: true }).createIndex("key", "key");
  database.createObjectStore("segments", { keyPath: "number" }).createIndex("stale", "stale");
  database.createObjectStore("setAside", { autoIncrement: true });
}
