import { useRef } from "react";

/** The value of the latest render, for callbacks that outlive one. */
export function useLatest<T>(value: T): () => T {
  const latest = useRef(value);
  latest.current = value;
  return useRef(() => latest.current).current;
}
