import { type ResourceElement, resource, useContextProvider, useResource } from "@assistant-ui/tap";
import { useEffect, useMemo, useRef, useSyncExternalStore } from "react";
import type { CommandUpdate, SessionStorage } from "../../../outbox/record.ts";
import { Local } from "./local.ts";
import { Replica } from "./replica.ts";
import type { Helpers, Options, Statewire } from "./types.ts";
import { useLatest } from "./use-latest.ts";
import { ClientSettings, remotes } from "./use-remote.ts";

const NO_STORAGE = resource((): SessionStorage | undefined => undefined)();

/** Mounts the storage and the transport. It has to run in a resource. */
export function useReplica<TState, TCommands extends Statewire.Commands>(
  options: Options<TState, TCommands>,
): Replica<TState, TCommands> {
  const { offers, context, canOvertake, onConnectionChange, materializeKey } = options;
  const latest = useLatest(options);
  const current = useRef<Replica<TState, TCommands>>(undefined);
  const report = (update: CommandUpdate) =>
    latest().onCommandChange?.(update as Statewire.CommandUpdate<TCommands>, {
      get state() {
        current.current?.invalidate();
        return current.current?.read().state as NonNullable<TState>;
      },
    });

  const sessionStore = useResource(options.storage?.session ?? NO_STORAGE);
  const onCommand = options.onCommandChange && report;
  const settings = { sessionStore, offers, context, canOvertake, onCommand, onConnectionChange };
  const transport = useContextProvider(ClientSettings, settings, function useTransport() {
    return useResource(options.transport);
  }) as Statewire;

  const remote = remotes.get(transport);
  const source = useMemo(
    () => remote ?? new Local(transport, report),
    [remote, options.transport.hook, options.transport.key],
  );
  const replica = useMemo(() => new Replica(source, latest), [source, latest]);
  current.current = replica;

  useEffect(() => (source instanceof Local ? source.follow(transport) : undefined), [source, transport]);
  useEffect(() => source.subscribe(replica.publish), [source, replica]);
  // Later, here and below: the callbacks may use a `StatewireClient` whose constructor is still running.
  useEffect(() => queueMicrotask(replica.publish), [replica, materializeKey]);
  useEffect(() => {
    if (!transport.outbox) queueMicrotask(() => latest().onConnectionChange?.(source.connection));
  }, [source, transport.connection]);
  useEffect(() => {
    if (source instanceof Local) for (const entry of Object.entries(context ?? {})) source.setContext(...entry);
  }, [source]);
  return replica;
}

/** `useStatewire` as a resource element. A new key makes a new session. */
export const StatewireResource = resource(function useClient(options: Options<unknown>) {
  const { subscribe, read } = useReplica(options);
  return useSyncExternalStore(subscribe, read, read);
}) as <TState, TCommands extends Statewire.Commands = Statewire.Commands>(
  options: Options<TState, TCommands>,
) => ResourceElement<Helpers<TState, TCommands>>;

/** The state, commands, connection and outbox of a transport element, as a React hook. */
export function useStatewire<TState, TCommands extends Statewire.Commands = Statewire.Commands>(
  options: Options<TState, TCommands>,
): Helpers<TState, TCommands> {
  return useResource(StatewireResource(options));
}
