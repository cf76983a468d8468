import { LIMITS } from "../../model/limits.ts";
import { pieceAt } from "../../model/pieces.ts";
import { ProblemError } from "../../model/problem.ts";
import { FIRST_WINDOW, parseThreadKey, type ThreadKey, type Transcript, threadKey } from "../../model/thread.ts";
import type { AppCommands } from "../../model/view.ts";
import type { Core } from "../core.ts";
import type { Handlers } from "../views/serve.ts";
import { jsonOf, transcriptsIn } from "./json.ts";
import { markdownOf } from "./markdown.ts";
import { transcriptOf } from "./transcript.ts";

/** Onto a model connection, where it can be continued; with none, into the cache, where it can be read. */
async function importThread({ env, connections, rows, current }: Core, transcript: Transcript): Promise<ThreadKey> {
  const servers = [connections.get(parseThreadKey(current.draftKey).connectionId), ...connections.all] as const;
  const { connection, backend } = servers.find(({ backend }) => backend.restore) ?? servers[0];
  const id = env.runtime.uuid();
  const key = threadKey(connection.id, id);
  const { title, settings, messages } = transcript;
  const row = { key, localTitle: title, archived: false, updatedAt: env.runtime.now(), opened: true };
  if (backend.restore) {
    await backend.restore(id, transcript);
    await rows.put([row]);
    return key;
  }
  await rows.put([{ ...row, imported: true }]);
  const [headId, notice] = [messages.at(-1)?.id ?? null, { code: "import-read-only" } as const];
  await env.store.threads.putState(key, { status: "ready", runs: [], headId, capabilities: [], settings, notice });
  await env.store.cache.write(key, FIRST_WINDOW, { messages, more: { before: false, after: false } });
  return key;
}

/** One view's export and import, each of which crosses its port in pieces. */
export function transferCommands(core: Core) {
  let leaving = "";
  let arriving = "";
  return {
    async "thread/export"({ key, format, next }) {
      if (next === undefined)
        leaving = (format === "json" ? jsonOf : markdownOf)(await core.threads.use(key, transcriptOf));
      else if (!leaving) throw new ProblemError("file-gone");
      const { text, next: end } = pieceAt(leaving, Number(next ?? 0));
      if (end !== undefined) return { text, next: String(end) };
      leaving = "";
      return { text };
    },
    async "thread/import"({ text, last }) {
      const json = arriving + text;
      arriving = "";
      if (json.length > LIMITS.importBytes) throw new ProblemError("bad-import");
      const keys: ThreadKey[] = [];
      if (last) for (const transcript of transcriptsIn(json)) keys.push(await importThread(core, transcript));
      else arriving = json;
      return keys;
    },
  } satisfies Partial<Handlers<AppCommands>>;
}
