export { StatewireDurableObject } from "../hosts/cloudflare/durable-object.ts";
export { statewireHandlers } from "../hosts/cloudflare/handlers.ts";
export type { Namespace } from "../hosts/cloudflare/platform.ts";
export { getStatewireByName, routeStatewireRequest } from "../hosts/cloudflare/router.ts";
export { type DurableThreads, type DurableThreadsConfig, durableThreads } from "../hosts/cloudflare/threads.ts";
export { agentFromEnvironment } from "../hosts/environment.ts";
export { WS_SUBPROTOCOL } from "../statewire/wire/names.ts";
