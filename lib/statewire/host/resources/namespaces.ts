import type * as negotiation from "../../wire/negotiation.ts";
import type { Fin as WireFin } from "../../wire/packet.ts";
import type * as filter from "../filter.ts";
import type * as options from "../options.ts";
import type * as service from "../service.ts";
import type * as sockets from "../sockets.ts";
import type * as commands from "./commands.ts";
import type * as socketHost from "./socket-host.ts";
import type * as state from "./state.ts";

/** The types of a host resource. */
export declare namespace StatewireHost {
  type Transport = socketHost.HostTransport;
  type StateCtl<State> = state.StateCtl<State>;
  type StateHost = state.StateHost;
  type Ctx = commands.Ctx;
  type CommandsOptions = commands.CommandsOptions;
  type HandledCommands<Handlers extends commands.Commands> = {
    [Method in keyof Handlers]: (...params: Parameters<Handlers[Method]>) => Awaited<ReturnType<Handlers[Method]>>;
  };
  type Caller = service.Caller;
  type Attach = service.Attach;
  type FilterPath = filter.FilterPath;
  type FilterInstruction = filter.FilterInstruction;
  type FilterRule = filter.FilterRule;
  type Filter = filter.Filter;
  type FilterDecider = service.FilterDecider;
  type Fin = WireFin;
}

export declare namespace StatewireProtocol {
  /** The versions that an attach negotiated. */
  type Selection = negotiation.Selection;
}

/** The types for putting a host on a new kind of server. */
export declare namespace StatewireHostInternal {
  type Socket = sockets.Socket;
  type SocketConnection = sockets.SocketConnection;
  type SocketConnectOptions = sockets.SocketConnectOptions;
  type SocketHost = socketHost.SocketHost;
  type SocketHostOptions<Auth = unknown> = socketHost.ResourceHostOptions & options.SocketHostOptions<Auth>;
  type SocketHostPersistence = options.SocketHostPersistence;
  type ClientStore = options.ClientStore;
  type ClientWatermarks = options.ClientWatermarks;
  type Fin = WireFin;
}
