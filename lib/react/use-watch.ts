import { useSyncExternalStore } from "react";
import type { Watchable } from "../model/watchable.ts";

/** A slice of a changing value. The selector must return a part of it or a primitive, never a new object. */
export function useWatch<Value, Slice = Value>(source: Watchable<Value>, selector?: (value: Value) => Slice): Slice {
  return useSyncExternalStore(source.subscribe, () => (selector ? selector(source.get()) : (source.get() as never)));
}
