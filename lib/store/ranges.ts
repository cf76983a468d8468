import type { ThreadKey } from "../model/thread.ts";

/** One thread, or every thread of a connection. */
export type Scope = {
  /** For a store keyed by thread. */
  readonly threads: IDBKeyRange;
  /** For a store whose keys are arrays that begin with the thread. */
  readonly rows: IDBKeyRange;
};

/** Every array key that begins so. An array sorts after all other keys. */
export function startingWith(...prefix: IDBValidKey[]): IDBKeyRange {
  return IDBKeyRange.bound(prefix, [...prefix, []]);
}

export function threadScope(key: ThreadKey): Scope {
  return { threads: IDBKeyRange.only(key), rows: startingWith(key) };
}

export function connectionScope(id: string): Scope {
  // "0" is the character after "/".
  const [first, end] = [`${id}/`, `${id}0`];
  return { threads: IDBKeyRange.bound(first, end, false, true), rows: IDBKeyRange.bound([first], [end], false, true) };
}
