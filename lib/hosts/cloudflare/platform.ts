/** The parts of the Workers runtime that are used here, so that the package needs no ambient types. */
import type { Socket } from "../../statewire/host/sockets.ts";

export type HibernatingSocket = Socket & {
  serializeAttachment(attachment: unknown): void;
  deserializeAttachment(): unknown;
};

export type KeyValueStorage = {
  get(key: string): Promise<unknown>;
  put(key: string, value: unknown): Promise<void>;
  delete(key: string): Promise<boolean>;
  list(options: { prefix: string }): Promise<Map<string, unknown>>;
};

export type ObjectContext = {
  acceptWebSocket(socket: HibernatingSocket): void;
  getWebSockets(): HibernatingSocket[];
  setWebSocketAutoResponse?(pair: unknown): void;
  blockConcurrencyWhile?<T>(callback: () => Promise<T>): Promise<T>;
  readonly storage?: KeyValueStorage;
};

/** The context of an object whose class is in `new_sqlite_classes`. */
export type SqliteObjectContext = ObjectContext & {
  readonly id: { readonly name?: string };
  readonly storage: {
    readonly sql: { exec(query: string, ...params: unknown[]): { toArray(): unknown[] } };
    transactionSync(work: () => void): void;
    setAlarm(time: number): Promise<void>;
  };
};

export type Stub = { fetch(request: Request): Response | Promise<Response> };
export type Namespace = { idFromName(name: string): unknown; get(id: unknown): Stub };

export const workers = globalThis as unknown as {
  readonly WebSocketPair: new () => { 0: unknown; 1: HibernatingSocket };
  readonly WebSocketRequestResponsePair: new (request: string, response: string) => unknown;
};
