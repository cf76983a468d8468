import type { ResourceElement } from "@assistant-ui/tap";
import {
  type AcceptedSocket,
  type Endpoint,
  endpointOf,
  type Upgrade as Handshake,
} from "../../statewire/host/endpoint.ts";
import type { ClientStore } from "../../statewire/host/options.ts";
import {
  type HostTransport,
  type ResourceHostOptions,
  type SocketHost,
  StatewireSocketHost,
} from "../../statewire/host/resources/socket-host.ts";
import { detail } from "../../statewire/host/streams.ts";
import { afterIo } from "./serve.ts";

export declare namespace StatewireNode {
  type Options = ResourceHostOptions & {
    readonly transport: ResourceElement<HostTransport>;
    /** Keeps watermarks across restarts, so that a command sent again is answered `expired` and does not run twice. */
    readonly clients?: ClientStore;
  };
  type Host = Endpoint &
    Pick<SocketHost, "finish" | "reconnect"> & {
      /** Resolves once the client store holds the watermarks. */
      close(): Promise<void>;
    };
  type Socket = AcceptedSocket;
  type Upgrade = Handshake;
}

/** A host over standard `Request` and `Response`. Pass it to `serve`, or route to it from your own server. */
export function statewireHost({ transport, clients, ...options }: StatewireNode.Options): StatewireNode.Host {
  const host = StatewireSocketHost(transport, { defer: afterIo, ...options }, { clients });
  const endpoint = endpointOf(() => host);
  const gone = async () => detail(410, "the host has closed");
  return {
    fetch: (request) => (host.isDisposed ? gone() : endpoint.fetch(request)),
    upgrade: (request) => (host.isDisposed ? gone() : endpoint.upgrade(request)),
    finish: host.finish,
    reconnect: host.reconnect,
    close: host.dispose,
  };
}
