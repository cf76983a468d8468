/** The servers under test. Each can be killed and started again, and its record is read from its own disk. */
import { spawn } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { textOf } from "../../lib/model/message.ts";
import { FOLDER, TOKEN } from "../support/fake-hub/hub.ts";
import { startModelServer } from "../support/model-server.ts";
import { startNodeHost } from "../support/node-host.ts";
import { end, freePort, printed, ROOT, scratchFolder } from "../support/process.ts";

/** Long enough for a kill to find a reply under way. */
const REPLY_MS = 60;

async function host() {
  const model = await startModelServer();
  model.respond = async (turn) => {
    model.turns.length = 0;
    turn.text("Reply to ");
    await sleep(REPLY_MS);
    turn.text(turn.prompt).finish();
  };
  const { port, token, data, start, stop, dispose } = await startNodeHost({ model });
  return {
    port,
    start,
    kill: () => stop("SIGKILL"),
    connection: (origin) => ({ kind: "Statewire host", address: `${origin}/threads`, token }),
    record() {
      const database = new DatabaseSync(join(data, "threads.db"));
      const rows = database.prepare("SELECT thread, json FROM sidewire_messages ORDER BY thread, seq").all();
      database.close();
      const messages = rows.map(({ json }) => JSON.parse(json)).filter(({ role }) => role === "user");
      return { threads: new Set(rows.map(({ thread }) => thread)).size, texts: messages.map(textOf) };
    },
    dispose: () => Promise.all([dispose(), model.stop()]),
  };
}

async function hub() {
  const port = await freePort();
  const folder = scratchFolder("hub");
  const file = join(folder, "state.json");
  let child;
  const start = () => {
    const command = ["tests/support/fake-hub/main.ts", "--port", port, "--state", file];
    command.push("--per-second", 3000 / REPLY_MS);
    child = spawn(process.execPath, command, { cwd: ROOT });
    return printed(child, /http:\/\/127\.0\.0\.1:\d+/);
  };
  const kill = () => end(child, "SIGKILL");
  await start();
  return {
    port,
    start,
    kill,
    folder: FOLDER,
    connection: (origin) => ({ kind: "Evener hub", address: origin, token: TOKEN }),
    record() {
      const { sessions } = JSON.parse(readFileSync(file, "utf8"));
      const said = sessions.flatMap(({ items }) => items.filter(({ clientMutationId }) => clientMutationId));
      return { threads: sessions.length, texts: said.map(({ text }) => text) };
    },
    async dispose() {
      await kill();
      rmSync(folder, { recursive: true });
    },
  };
}

export const TARGETS = { host, hub };
