import type { Dialect } from "./dialect.ts";
import { v3 } from "./v3/dialect.ts";
import { v7, v8 } from "./v7/dialect.ts";

export const TARGET_VERSION = "evener-appwire-v7";

export const DIALECTS: ReadonlyMap<string, Dialect> = new Map([
  ["evener-appwire-v3", v3],
  [TARGET_VERSION, v7],
  ["evener-appwire-v8", v8],
]);
