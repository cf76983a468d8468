import { useEffect, useMemo, useState } from "react";
import { systemRuntime } from "../../io/runtime.ts";
import { checkedPrincipal } from "../../outbox/stores/backend.ts";
import type { Environment, KeyValueOptions, KeyValueSession } from "../../outbox/stores/key-value.ts";
import { useLatest } from "../client/public/use-latest.ts";
import { updateOf } from "../client/updates.ts";

type Options = Pick<KeyValueOptions, "principal" | "onError" | "onEvict">;

const environment: Environment = {
  now: systemRuntime.now,
  uuid: systemRuntime.uuid,
  updateOf: (protocol, settled) => updateOf(protocol, settled, "settled"),
};

/** One account's commands must never go out under another's credentials. */
export function useFixedPrincipal(principal: string): void {
  const [first] = useState(checkedPrincipal(principal));
  if (first !== principal) throw new Error("statewire: principal cannot change; remount the session for each account");
}

/** Mounts the session that `create` makes, anew when `place` changes. Its callbacks are always the latest. */
export function useSession<Given extends Options>(
  create: (options: Given, environment: Environment) => KeyValueSession,
  options: Given,
  place: readonly unknown[],
): KeyValueSession {
  useFixedPrincipal(options.principal);
  const latest = useLatest(options);
  const callbacks: Omit<Options, "principal"> = {
    onError: (error) => latest().onError?.(error),
    onEvict: (event) => latest().onEvict?.(event),
  };
  // Options are written inline, so only a new place makes a new session.
  const session = useMemo(() => create({ ...options, ...callbacks }, environment), place);
  useEffect(() => {
    const mounted = new AbortController();
    void session.mount(mounted.signal);
    return () => mounted.abort();
  }, [session]);
  return session;
}
