import type { Runtime } from "./runtime.ts";

export type Backoff = { readonly firstMs: number; readonly maxMs: number };

/** The wait after `failures` failures in a row: doubling to a cap, then stretched by up to half. */
export function backoffMs(runtime: Runtime, { firstMs, maxMs }: Backoff, failures: number): number {
  return Math.min(maxMs, firstMs * 2 ** (failures - 1)) * (1 + runtime.random() / 2);
}
