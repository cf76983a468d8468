/**
 * `thread/start` takes no mutation id, so it starts an empty session, and messages follow as any other. If its
 * answer is lost, the session is looked for among those that were not there before.
 */

import { Serial } from "../../io/serial.ts";
import { ProblemError } from "../../model/problem.ts";
import type { ThreadSetup } from "../../model/thread.ts";
import { isFromUser } from "../thread/messages.ts";
import { modelOf, modelParams } from "../thread/model-id.ts";
import { isDormant } from "../thread/summary.ts";
import type { ReadResult, Thread } from "../wire.ts";
import { type Hub, SLOW } from "./hub.ts";
import { recentThreads } from "./list.ts";

/** Later than this, an empty session in the folder is as likely to be somebody else's. */
const RECLAIM_MS = 2 * 60_000;

/** What was so just before a `thread/start`. It is stored first. */
export type Survey = { readonly cwd: string; readonly known: readonly string[]; readonly at: number };

/** Makes a hub's sessions, one at a time, so that two new threads never claim the same one. */
export class Creator {
  readonly #hub: Hub;
  readonly #claimed = new Set<string>();
  readonly #inOrder = new Serial();

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  /** `earlier` is the survey of an attempt that went unanswered. Returns the session's ref. */
  create(setup: ThreadSetup, earlier: Survey | undefined, store: (survey: Survey) => Promise<void>): Promise<string> {
    return this.#inOrder.run(async () => {
      const ref = (earlier && (await this.#reclaim(setup, earlier))) ?? (await this.#start(setup, store));
      this.#claimed.add(ref);
      return ref;
    });
  }

  async #start({ folder = "", model, effort }: ThreadSetup, store: (survey: Survey) => Promise<void>): Promise<string> {
    const hub = this.#hub;
    const path = folder.trim().replace(/^(["'])(.*)\1$/, "$2");
    if (!path) throw new ProblemError("folder-missing");
    // Only this request expands `~`. If it finds fault, the start says why.
    const check = hub
      .request<{ path: string; valid?: boolean }>("evener/path/validate", { path })
      .catch(() => undefined);
    const [checked, recent] = await Promise.all([check, recentThreads(hub)]);
    const cwd = checked?.valid ? checked.path : path;
    const live = recent.filter((thread) => !isDormant(thread));
    await store({ cwd, known: live.map(({ evener }) => evener.ref), at: hub.runtime.now() });
    const params = { cwd, ...(model && modelParams(model)), reasoningEffort: effort || undefined };
    return (await hub.request<{ thread: Thread }>("thread/start", params, SLOW)).thread.evener.ref;
  }

  /** In any doubt it leaves an empty session behind, which is better than sending to the wrong one. */
  async #reclaim({ model }: ThreadSetup, { cwd, known, at }: Survey): Promise<string | undefined> {
    if (Math.abs(this.#hub.runtime.now() - at) > RECLAIM_MS) return undefined;
    const [found, another] = (await recentThreads(this.#hub)).filter((thread) => {
      const { ref, kind = "session" } = thread.evener;
      const isNew = !isDormant(thread) && !known.includes(ref) && !this.#claimed.has(ref);
      const isAlike = thread.cwd === cwd.replace(/(.)\/$/, "$1") && (!model || modelOf(thread) === model);
      return isNew && isAlike && kind === "session";
    });
    if (!found || another) return undefined;
    const { ref } = found.evener;
    const { thread } = await this.#hub.request<ReadResult>("thread/read", { ref, includeTurns: true });
    const isUsed = thread.status.type !== "idle" || thread.turns?.some(({ items }) => items?.some(isFromUser));
    return isUsed ? undefined : ref;
  }
}
