import { textOf } from "../../model/message.ts";
import { get, type Reading } from "../database.ts";
import type { TextFacts, TextKey } from "../schema.ts";
import { listedTitleOf } from "../thread-row.ts";

export const SOURCE_STORES = ["threads", "cachedMessages", "localMessages"] as const;

/** The text that a key stands for; empty once it is gone. */
export async function readText(tx: Reading, key: TextKey, { seq, local }: TextFacts): Promise<string> {
  const [thread, ns] = key;
  if (ns === "") return listedTitleOf((await get(tx, "threads", thread))?.row) ?? "";
  const row = await (local ? get(tx, "localMessages", [thread, seq]) : get(tx, "cachedMessages", key));
  return row ? textOf(row.message) : "";
}
