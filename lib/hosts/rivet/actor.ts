import type { ResourceElement } from "@assistant-ui/tap";
import { type Actions, type ActorConfigInput, type ActorDefinition, actor } from "rivetkit";
import { serveHttp } from "../../statewire/host/endpoint.ts";
import {
  type HostTransport,
  type ResourceHostOptions,
  StatewireSocketHost,
} from "../../statewire/host/resources/socket-host.ts";
import { detail } from "../../statewire/host/streams.ts";
import type { Fin } from "../../statewire/wire/packet.ts";
import { acceptSocket, type RivetContext, type RivetSocket } from "./sockets.ts";

export declare namespace StatewireRivet {
  type Instance = {
    onWebSocket(c: Context, websocket: WebSocket): void;
    /** Serves `/stream` and `/frames`; `undefined` for any other request. */
    onRequest(request: Request): Response | Promise<Response> | undefined;
    finish(fin: Fin): void;
    dispose(): void;
  };
  type Context = RivetContext;
  type WebSocket = RivetSocket;
}

/** A host to compose into an actor of your own: make it in `createVars`, and dispose of it in `onSleep`. */
export function StatewireRivet(
  transport: ResourceElement<HostTransport>,
  options?: ResourceHostOptions,
): StatewireRivet.Instance {
  const host = StatewireSocketHost(transport, options);
  return {
    onWebSocket: (c, websocket) => acceptSocket(host, c, websocket),
    onRequest: (request) => serveHttp(() => host, request),
    finish: host.finish,
    dispose: () => void host.dispose(),
  };
}

/** RivetKit does not export the bounds of its last type parameters. */
type Bounds =
  ReturnType<typeof actor> extends ActorDefinition<
    infer _S,
    infer _P,
    infer _C,
    infer _V,
    infer _I,
    infer D,
    infer E,
    infer Q,
    infer _A
  >
    ? { database: D; events: E; queues: Q }
    : never;
type None = Record<never, never>;

export declare namespace statewireActor {
  /** What the actor's own config gains. */
  type Config = ResourceHostOptions & {
    readonly statewire: ResourceElement<HostTransport>;
    readonly onWebSocket?: never;
  };
}

type ActorContext = RivetContext & { readonly actorId: string };

/** The parts of an actor's config that are wrapped, without their type parameters. */
type Wrapped = {
  readonly options?: object;
  readonly vars?: unknown;
  createVars?(c: ActorContext, driver: unknown): unknown;
  onRequest?(c: ActorContext, request: Request): Response | Promise<Response>;
  onSleep?(c: ActorContext): unknown;
  onDestroy?(c: ActorContext): unknown;
};

const HOST_OPTIONS: Record<keyof ResourceHostOptions, true> = {
  authorize: true,
  clientIdleMs: true,
  clientRecordLimit: true,
  defer: true,
  finOnIdle: true,
  heartbeatIntervalMs: true,
  key: true,
  maxInflightCommands: true,
  maxLeaseLifetimeMs: true,
  maxSubscribers: true,
  onDetach: true,
  onError: true,
  onUnused: true,
  protocol: true,
  runtime: true,
  streamQueueSize: true,
  wsInitTimeoutMs: true,
};

/** An actor that serves a host resource, mounted afresh each time that it wakes. */
export function statewireActor<
  State,
  ConnParams,
  ConnState,
  Vars,
  Input,
  Database extends Bounds["database"],
  Events extends Bounds["events"] = None,
  Queues extends Bounds["queues"] = None,
  Acts extends Actions<State, ConnParams, ConnState, Vars, Input, Database, Events, Queues> = None,
>({
  statewire,
  ...config
}: ActorConfigInput<State, ConnParams, ConnState, Vars, Input, Database, Events, Queues, Acts> &
  statewireActor.Config): ActorDefinition<State, ConnParams, ConnState, Vars, Input, Database, Events, Queues, Acts> {
  const part = (ofHost: boolean) =>
    Object.fromEntries(Object.entries(config).filter(([key]) => key in HOST_OPTIONS === ofHost));
  const options: ResourceHostOptions = part(true);
  const { vars, ...own }: Wrapped = part(false);
  const hosts = new Map<string, StatewireRivet.Instance>();

  const stop = async (c: ActorContext, hook: Wrapped["onSleep"]) => {
    try {
      await hook?.(c);
    } finally {
      hosts.get(c.actorId)?.dispose();
      hosts.delete(c.actorId);
    }
  };
  const wrapped: Wrapped & { onWebSocket: (c: ActorContext, websocket: RivetSocket) => void } = {
    ...own,
    options: { ...own.options, canHibernateWebSocket: options.authorize === undefined },
    async createVars(c, driver) {
      const made = own.createVars ? await own.createVars(c, driver) : structuredClone(vars);
      hosts.get(c.actorId)?.dispose();
      hosts.set(c.actorId, StatewireRivet(statewire, options));
      return made;
    },
    onWebSocket: (c, websocket) => hosts.get(c.actorId)?.onWebSocket(c, websocket),
    onRequest: (c, request) =>
      hosts.get(c.actorId)?.onRequest(request) ?? own.onRequest?.(c, request) ?? detail(404, "not found"),
    onSleep: (c) => stop(c, own.onSleep),
    onDestroy(c) {
      hosts.get(c.actorId)?.finish({ reason: "gone" });
      return stop(c, own.onDestroy);
    },
  };
  return actor(wrapped as ActorConfigInput<State, ConnParams, ConnState, Vars, Input, Database, Events, Queues, Acts>);
}
