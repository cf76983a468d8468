// biome-ignore-all lint/suspicious/noExplicitAny: the public signatures default their state to `any`.
import { type ResourceElement, resource } from "@assistant-ui/tap";
import { webSocketDial } from "../../../io/socket.ts";
import { httpTransport } from "../../transports/http.ts";
import { webSocketTransport } from "../../transports/websocket.ts";
import type { Transport } from "../transport.ts";
import type { HttpOptions, RemoteOptions, Statewire, WebsocketOptions } from "./types.ts";
import { type RemoteKind, useRemote } from "./use-remote.ts";

type RemoteResource<Options> = <TState = any, TCommands extends Statewire.Commands = Statewire.Commands>(
  options: Options,
) => ResourceElement<Statewire<TState | undefined, TCommands>>;

const remoteResource = <Options extends RemoteOptions>(kind: RemoteKind<Options>) =>
  resource(function useTransport(options: Options) {
    return useRemote(kind, options);
  }) as RemoteResource<Options>;

/** Reaches a host over HTTP and server-sent events. */
export const StatewireHttp = remoteResource<HttpOptions>({
  transport: (options, runtime) => ({
    attach: (...attach) => httpTransport({ ...options(), runtime, fetch: options().fetch ?? fetch }).attach(...attach),
  }),
});

/** Reaches a host over a WebSocket. */
export const StatewireWebsocket = remoteResource<WebsocketOptions>({
  ticks: true,
  transport(options) {
    const dial = webSocketDial((url, protocols) => new (options().webSocket ?? WebSocket)(url, protocols));
    return { attach: (...attach) => webSocketTransport({ ...options(), dial }).attach(...attach) };
  },
});

/** Reaches a host over any `Transport`, such as `portTransport`. The first one given is kept. */
export const StatewireOver = remoteResource<RemoteOptions & { transport: Transport }>({
  transport: (options) => options().transport,
});
