export { clientIdFromUrl, type Endpoint, endpointOf, textFrameOrClose } from "../statewire/host/endpoint.ts";
export { HostEngine } from "../statewire/host/engine.ts";
export type { EngineOptions } from "../statewire/host/options.ts";
export type { StatewireHostInternal, StatewireProtocol } from "../statewire/host/resources/namespaces.ts";
export { StatewireSocketHost } from "../statewire/host/resources/socket-host.ts";
export type { CommandContext, Handler, HostedProtocol, Ledger, Service } from "../statewire/host/service.ts";
export { WS_SUBPROTOCOL } from "../statewire/wire/names.ts";
export { DEFAULT_OFFER, offerHeaders } from "../statewire/wire/negotiation.ts";
