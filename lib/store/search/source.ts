import { textOf } from "../../model/message.ts";
import { get, type Reading } from "../database.ts";
import type { TextKey } from "../schema.ts";
import { titleOf } from "./queue.ts";

export const SOURCE_STORES = ["threads", "cachedMessages", "localMessages"] as const;

/** The text that a key stands for; empty once it is gone. */
export async function readText(tx: Reading, key: TextKey): Promise<string> {
  const [thread, ns, id] = key;
  if (ns === "") return titleOf((await get(tx, "threads", thread))?.row) ?? "";
  const [cached, localKey] = await Promise.all([
    get(tx, "cachedMessages", key),
    tx.objectStore("localMessages").index("id").getKey([thread, id]),
  ]);
  const row = localKey ? await get(tx, "localMessages", localKey) : cached;
  return row ? textOf(row.message) : "";
}
