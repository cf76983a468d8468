export type MaybePromise<T> = T | Promise<T>;

/** Strings by key. Each method may answer at once or through a promise. */
export type Backend = {
  getItem(key: string): MaybePromise<string | null>;
  setItem(key: string, value: string): MaybePromise<void>;
  removeItem(key: string): MaybePromise<void>;
  /** Needed for retention, `totalBytes` and `readOutboxes`. */
  getAllKeys?(): MaybePromise<readonly string[]>;
  /** Runs `action` with the key to itself, or not at all if another runtime is using it. */
  withUnused?(key: string, action: () => Promise<void>): Promise<void>;
  /** Tells of the keys that other runtimes write. */
  subscribe?(listener: (key: string) => void): () => void;
};

/** Transforms the stored string, to encrypt or compress it. */
export type Codec = { encode(plain: string): Promise<string>; decode(stored: string): Promise<string> };

/** The prefix of the keys under which a principal's sessions are stored. */
export function sessionNamespace(namespace: string, principal: string): string {
  return `${namespace}${encodeURIComponent(checkedPrincipal(principal))}:`;
}

export function checkedPrincipal(principal: string): string {
  if (typeof principal !== "string" || principal === "") {
    throw new Error("statewire: principal must be a non-empty string");
  }
  return principal;
}

export function isQuotaError(error: unknown): boolean {
  return (error as Error | undefined)?.name === "QuotaExceededError";
}
