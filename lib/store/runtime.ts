/** The store's share of the worker's `Runtime`. */
export type StoreRuntime = {
  now(): number;
  after(ms: number, callback: () => void): () => void;
  uuid(): string;
};
