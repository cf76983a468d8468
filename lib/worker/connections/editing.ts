import type { ConnectionInput } from "../../model/connection.ts";
import { ProblemError } from "../../model/problem.ts";
import type { Core } from "../core.ts";
import { holdMessages } from "../threads/entries.ts";
import { probe } from "./probe.ts";

/** Tests, then saves. Messages that wait go to a new address, or under a new token, only on the user's word. */
export async function saveConnection(core: Core, input: ConnectionInput, unsent?: "send" | "hold"): Promise<string> {
  const { env, connections, threads, current } = core;
  const { connection, models } = await probe(env, connections, input);
  const driver = connections.drivers[connection.kind];
  const model = connection.model ?? (driver.local ? models?.[0]?.id : undefined);
  if (driver.local && !model) throw new ProblemError("model-missing");

  const old = connections.find(connection.id);
  // Its threads would mean nothing to another kind of server.
  if (old && old.connection.kind !== connection.kind && !(old.driver.local && driver.local)) {
    throw new ProblemError("unsupported");
  }
  const own = threads.on(connection.id);
  if (old && (old.connection.address !== connection.address || old.connection.token !== connection.token)) {
    const waiting = own.filter((thread) => thread.items.some(({ state }) => state !== "held"));
    if (waiting.length > 0 && !unsent) throw new ProblemError("unsent-messages");
    if (unsent === "hold")
      await Promise.all(waiting.map(({ outbox }) => holdMessages(outbox, { code: "connection-changed" })));
  }
  await connections.put({ ...connection, model });
  core.retry();
  await current.ensure(connection.id);
  return connection.id;
}

export async function removeConnection(core: Core, id: string, force = false): Promise<void> {
  const own = core.threads.on(id);
  if (!force && own.some(({ items }) => items.length > 0)) throw new ProblemError("unsent-messages");
  await core.connections.remove(id);
  core.rows.forgetConnection(id);
  for (const thread of own) core.threads.forget(thread);
  await core.current.ensure();
}
