import { Serial } from "../io/serial.ts";
import { type Intent, intentOf } from "../model/intent.ts";
import type { InputResponse } from "../model/run.ts";
import type { Need, OutboxItem } from "../model/view.ts";
import { titleOf } from "../store/thread-row.ts";
import type { Core } from "./core.ts";
import { heldNeed } from "./threads/needs.ts";
import { offer } from "./threads/offers.ts";

const SETTING = "announced";

/** "Needs you", the badge, and one notification for each need. */
export class Inbox {
  outbox: readonly OutboxItem[] = [];
  needs: readonly Need[] = [];
  readonly #core: Core;
  readonly #inOrder = new Serial();
  /** The open needs that were notified, or seen on screen. It is stored, so that a new worker repeats none. */
  #announced = new Set<string>();

  constructor(core: Core) {
    this.#core = core;
  }

  async load(): Promise<void> {
    this.#announced = new Set(await this.#core.env.store.settings.get<string[]>(SETTING));
  }

  run(): void {
    const { env, rows, threads } = this.#core;
    const open = [...rows.active.values()].flatMap((row) =>
      (row.needs ?? [])
        .filter(({ id }) => !row.dismissed?.includes(id))
        .map((need) => ({ ...need, threadTitle: titleOf(row) })),
    );
    const unanswered = open.filter((need) => !this.#answerWaits(need));
    this.outbox = threads.all.flatMap(({ items }) => items);
    const held = this.outbox.filter(({ state }) => state === "held").map(heldNeed);
    this.needs = [...unanswered, ...held];

    env.platform.showBadge({ count: this.outbox.length + unanswered.length, urgent: this.needs.length > 0 });
    this.#announce([...open, ...held]);
  }

  answer(id: string, response: InputResponse): Promise<void> {
    return this.#offer(id, (need) =>
      need.kind === "request"
        ? { method: "run/input", params: [{ runId: need.runId, requestId: need.request.id, response }] }
        : undefined,
    );
  }

  continue(id: string): Promise<void> {
    return this.#offer(id, (need) =>
      need.kind === "failure" ? { method: "run/continue", params: [{ runId: need.runId }] } : undefined,
    );
  }

  async dismiss(id: string): Promise<void> {
    const { rows } = this.#core;
    const key = this.needs.find((need) => need.id === id)?.thread;
    if (key) await rows.patch(key, { dismissed: [...(rows.get(key)?.dismissed ?? []), id] });
  }

  /** A need that is gone was met from another view. */
  async #offer(id: string, intentFor: (need: Need) => Intent | undefined): Promise<void> {
    const { env, threads } = this.#core;
    const need = this.needs.find((need) => need.id === id);
    const intent = need && intentFor(need);
    if (!intent) return;
    const offerId = env.runtime.uuid();
    await threads.use(need.thread, (thread) => offer(thread, intent, { offerId, instanceId: thread.state.instanceId }));
  }

  #answerWaits(need: Need): boolean {
    const entries = this.#core.threads.find(need.thread)?.outbox.entries ?? [];
    return entries
      .map(intentOf)
      .some(({ method, params: [params] }) =>
        need.kind === "request"
          ? "requestId" in params && params.requestId === need.request.id
          : method === "run/continue",
      );
  }

  #onScreen({ thread }: Need): boolean {
    const { threads, views } = this.#core;
    const users = threads.find(thread)?.users ?? [];
    return [...users].some(({ visible }) => visible) || [...views].some(({ showsNeeds }) => showsNeeds);
  }

  #announce(needs: readonly Need[]): void {
    const { platform, store, report } = this.#core.env;
    const before = this.#announced;
    const ids = new Set(needs.map(({ id }) => id));
    const news = needs.filter(({ id }) => !before.has(id));
    const over = [...before].filter((id) => !ids.has(id));
    if (news.length + over.length === 0) return;
    this.#announced = ids;

    // Messages that are held together, as by one lost record, are one event.
    const heldIn = new Set<string>();
    const loud = news.filter((need) => {
      if (this.#onScreen(need)) return false;
      if (need.kind !== "held") return true;
      const byUser = ["held-by-user", "connection-changed"].includes(need.item.problem?.code ?? "");
      return !byUser && !heldIn.has(need.thread) && heldIn.add(need.thread);
    });
    // Notified before it is recorded: after a death in between, the notification replaces itself.
    this.#inOrder
      .run(async () => {
        for (const id of over) platform.withdraw(id);
        await Promise.allSettled(loud.map((need) => platform.notify(need)));
        await store.settings.set(SETTING, [...ids]);
      })
      .catch(report);
  }
}
