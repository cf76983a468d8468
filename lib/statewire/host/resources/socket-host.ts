import { createTapRoot, type ResourceElement, useContextProvider, useResource } from "@assistant-ui/tap";
import { DEFAULT_OFFER } from "../../wire/negotiation.ts";
import { HostDocument } from "../document.ts";
import { HostEngine } from "../engine.ts";
import type { EngineOptions, SocketHostPersistence } from "../options.ts";
import type { Attach, HostedProtocol, Service } from "../service.ts";
import { type Commands, handlersOf } from "./commands.ts";
import { getStateHost, MainDocumentName, type StateHost } from "./state.ts";

/** What a host resource returns. */
export type HostTransport = Pick<Service, "filter" | "validateContext" | "contextChanged"> & {
  /** From `useStatewireState`, or an immutable value, which is diffed on each render. */
  readonly state: unknown;
  readonly commands: object;
  readonly source?: Pick<StateHost, "snapshot" | "setOnChange">;
  /** Work in progress beyond the running commands. */
  readonly isBusy?: boolean;
  /** May give the attach more documents. The hello waits for it. */
  attaching?(attach: Attach): void | Promise<void>;
  detached?(attach: Attach): void;
};

export type ResourceHostOptions = Omit<EngineOptions, keyof SocketHostPersistence> & {
  /** The default is `default`, at both dates. */
  readonly protocol?: HostedProtocol;
  /** The main document's key. */
  readonly key?: readonly string[];
  /** An attach has ended, and the resource has heard of it. */
  readonly onDetach?: () => void;
};

/** An engine that serves a mounted resource, and unmounts it when disposed. */
export type SocketHost = Pick<HostEngine, keyof HostEngine> & {
  /** The resource's latest output. */
  readonly transport: HostTransport;
  readonly document: HostDocument;
};

/** Mounts a host resource and serves it over any socket and over HTTP. */
export function StatewireSocketHost(
  element: ResourceElement<HostTransport>,
  { protocol = DEFAULT_OFFER, key, onDetach, ...options }: ResourceHostOptions = {},
  persistence: SocketHostPersistence = {},
): SocketHost {
  const name = { protocol: protocol.name, key };
  const service: Service = {
    protocols: [protocol],
    attach(attach) {
      attach.include(document);
      return root.getValue().attaching?.(attach);
    },
    detach(attach) {
      root.getValue().detached?.(attach);
      onDetach?.();
    },
    commands: (lane) => (lane === protocol.name ? handlersOf(root.getValue().commands as Commands) : undefined),
    validateContext: (...args) => root.getValue().validateContext?.(...args),
    contextChanged: (...args) => root.getValue().contextChanged?.(...args),
    get filter() {
      return root.getValue().filter;
    },
  };
  const engine = new HostEngine(service, { ...options, ...persistence });
  const root = createTapRoot(function useServed() {
    return useContextProvider(MainDocumentName, name, function useTransport() {
      return useResource(element);
    });
  });

  const { state, source } = root.getValue();
  const recorded = getStateHost(state as object)?.document;
  const document = recorded ?? new HostDocument<unknown>({ ...name, main: true, value: state });
  const sync = () => {
    const { state, source, isBusy = false } = root.getValue();
    if (!recorded) document.set(source ? source.snapshot() : state);
    engine.setBusy(isBusy);
  };
  if (!recorded) source?.setOnChange(sync);
  const unsubscribe = root.subscribe(sync);
  sync();

  return {
    ...engine,
    document,
    get transport() {
      return root.getValue();
    },
    get isUnused() {
      return engine.isUnused;
    },
    get isDisposed() {
      return engine.isDisposed;
    },
    dispose() {
      const disposed = engine.dispose();
      unsubscribe();
      root.unmount();
      return disposed;
    },
  };
}
