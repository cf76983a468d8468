/** Faults to build into the product. The histories of `scene` must catch each, as a breach of one of `rules`. */
export const PLANTS = {
  "send-before-write": {
    file: "lib/outbox/outbox.ts",
    replace: "await storage.flush?.();",
    with: "this.#show(next); this.#listeners.notify(); await storage.flush?.();",
    scene: "two sharers",
    rules: ["lost", "doubled", "disobeyed"],
  },
  "accept-before-write": {
    file: "lib/store/outboxes.ts",
    replace: "await outbox.transact(add, acceptance);",
    with: "outbox.transact(add, acceptance).catch(() => {});",
    scene: "direct model",
    rules: ["lost"],
  },
  "renumber-on-reconnect": {
    file: "lib/statewire/client/lane.ts",
    replace: "this.#admit(turn, watermark);",
    with: `this.#admit(turn, watermark);
      void this.#options.persist((draft) => {
        for (const { id } of [...draft.lane(this.#options.protocol).commands]) draft.unstamp(id);
      });`,
    scene: "two sharers",
    rules: ["doubled"],
  },
  "settle-when-unconfirmed": {
    file: "lib/worker/backends/statewire/sender.ts",
    replace: "isMessage && shows(entry.id) ? SETTLE : RETRY",
    with: "SETTLE",
    scene: "remote host",
    rules: ["lost"],
  },
  "hold-when-unconfirmed": {
    file: "lib/worker/backends/statewire/sender.ts",
    replace: "isMessage && shows(entry.id) ? SETTLE : RETRY",
    with: 'this.#giveUp(entry, { code: "outcome-unknown" })',
    scene: "remote host",
    rules: ["held"],
  },
  "forget-accepted-offers": {
    file: "lib/store/acceptance.ts",
    replace: "accepted.put(now, [key, offerId]),",
    with: "",
    scene: "direct model",
    rules: ["doubled"],
  },
  "pass-an-unknown-outcome": {
    file: "lib/model/intent.ts",
    replace: '(ahead.state === "held" && !blocksLater(ahead))',
    with: 'ahead.state === "held"',
    scene: "remote host",
    rules: ["out of order"],
  },
  "newest-first": {
    file: "lib/store/session-rows.ts",
    replace: "a.rank - b.rank",
    with: "b.rank - a.rank",
    scene: "direct model",
    rules: ["out of order"],
  },
  "new-mutation-id-on-resend": {
    file: "lib/appwire/driver/delivery.ts",
    replace: "{ ...params[0], input }, { onResult }",
    with: "{ ...params[0], input, clientMutationId: params[0].clientMutationId + hub.runtime.uuid() }, { onResult }",
    scene: "hub",
    rules: ["doubled"],
  },
  "no-alarm": {
    file: "lib/worker/scheduler.ts",
    replace: "env.platform.wakeEvery(periodMs);",
    with: ";",
    scene: "remote host",
    rules: ["stuck"],
  },
  "hide-what-is-being-sent": {
    file: "lib/worker/views/thread-view.ts",
    replace: "outbox: thread.items,",
    with: 'outbox: thread.items.filter(({ state }) => state !== "sending"),',
    scene: "direct model",
    rules: ["vanished"],
  },
};
