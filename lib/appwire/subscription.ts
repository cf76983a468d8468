import type { RequestOptions } from "./channel.ts";
import type { AppwireClient } from "./client.ts";
import type { ReadResult } from "./wire.ts";

export type ThreadSubscription = {
  /** A subscribing `thread/read`. Read again after each reconnect. */
  read(params?: object, options?: RequestOptions<ReadResult>): Promise<ReadResult>;
  release(): void;
};

type Shared = { leases: number; reads: number };

const subscriptions = new WeakMap<AppwireClient, Map<string, Shared>>();

/** A counted lease on a thread's notifications. A hub does not count, so one unsubscribe would end them for all. */
export function acquireThreadSubscription(client: AppwireClient, ref: string): ThreadSubscription {
  const threads = subscriptions.get(client) ?? new Map<string, Shared>();
  const shared = threads.get(ref) ?? { leases: 0, reads: 0 };
  subscriptions.set(client, threads.set(ref, shared));
  shared.leases++;
  let isHeld = true;

  // Reads answer out of order, so one that is still open could subscribe after the unsubscribe.
  const unsubscribeIfUnused = () => {
    if (shared.leases > 0 || shared.reads > 0) return;
    threads.delete(ref);
    // If it fails, the subscription ends with the connection.
    client.request("thread/unsubscribe", { ref }).catch(() => {});
  };

  return {
    async read(params, options) {
      if (!isHeld) throw new Error(`The lease on ${ref} was released`);
      shared.reads++;
      try {
        return await client.request("thread/read", { includeTurns: true, ...params, ref, subscribe: true }, options);
      } finally {
        shared.reads--;
        unsubscribeIfUnused();
      }
    },
    release() {
      if (!isHeld) return;
      isHeld = false;
      shared.leases--;
      unsubscribeIfUnused();
    },
  };
}
