import { createContext, useContext, useEffect, useMemo, useReducer } from "react";
import { type Runtime, systemRuntime } from "../../../io/runtime.ts";
import type { Transport } from "../transport.ts";
import { Remote, type RemoteSettings } from "./remote.ts";
import { commandsProxy } from "./source.ts";
import type { RemoteOptions, Statewire } from "./types.ts";
import { useLatest } from "./use-latest.ts";

/** What a client hands down to the remote transport that it mounts. */
export const ClientSettings = createContext<RemoteSettings>({});

/** The session behind a transport's output, unless another resource has reshaped that output. */
export const remotes = new WeakMap<object, Remote>();

export type RemoteKind<Options> = {
  /** `options` gives the latest, so that an attach can use fresh credentials. */
  transport(options: () => Options, runtime: Runtime): Transport;
  readonly ticks?: boolean;
};

/** A transport resource over a session. A new `url` or storage is a new session. */
export function useRemote<
  TState,
  TCommands extends Statewire.Commands,
  Options extends RemoteOptions & { url?: string },
>(kind: RemoteKind<Options>, options: Options): Statewire<TState | undefined, TCommands> {
  const client = useContext(ClientSettings);
  const sessionStore = options.sessionStore ?? client.sessionStore;
  const canOvertake = { ...client.canOvertake, ...options.canOvertake };
  const latest = useLatest({
    ...client,
    ...options,
    offers: options.offers ?? client.offers,
    sessionStore,
    canOvertake,
  });

  const remote = useMemo(() => {
    const page = typeof addEventListener === "function" ? globalThis : undefined;
    const { url } = options;
    const transport = kind.transport(() => ({ ...latest(), url }), systemRuntime);
    return new Remote(transport, { runtime: systemRuntime, page, ticks: kind.ticks ?? false }, latest);
  }, [options.url, sessionStore]);

  const [, render] = useReducer((count: number) => count + 1, 0);
  useEffect(() => remote.subscribe(render), [remote]);
  useEffect(() => remote.mount(), [remote]);

  const commands = useMemo(
    () => commandsProxy<TCommands>((method, params) => remote.invoke(remote.protocol, method, params)),
    [remote],
  );
  const { state, connection, isBusy, setContext, outbox } = remote;
  const output = { state: state as TState | undefined, commands, connection, isBusy, setContext, outbox };
  remotes.set(output, remote);
  return output;
}
