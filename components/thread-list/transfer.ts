import { t } from "#i18n";
import { LIMITS } from "../../lib/model/limits.ts";
import { pieceAt } from "../../lib/model/pieces.ts";
import { ProblemError } from "../../lib/model/problem.ts";
import type { ThreadKey } from "../../lib/model/thread.ts";
import { app } from "../../lib/react/worker/app.ts";
import { download } from "../panel/download.ts";

const EXTENSIONS = { markdown: "md", json: "json" };
const NAME_CHARS = 80;

export async function exportThread(key: ThreadKey, title: string | undefined, format: "markdown" | "json") {
  const pieces: string[] = [];
  let next: string | undefined;
  do {
    const piece = await app.call("thread/export", { key, format, next });
    pieces.push(piece.text);
    next = piece.next;
  } while (next !== undefined);
  download(`${[...(title ?? t("ui.untitled"))].slice(0, NAME_CHARS).join("")}.${EXTENSIONS[format]}`, pieces);
}

export async function importThreads(file: File): Promise<readonly ThreadKey[]> {
  if (file.size > LIMITS.importBytes) throw new ProblemError("bad-import", t("threads.importTooLarge"));
  const json = await file.text();
  for (let start = 0; ;) {
    const { text, next } = pieceAt(json, start);
    const keys = await app.call("thread/import", { text, last: next === undefined });
    if (next === undefined) return keys;
    start = next;
  }
}
