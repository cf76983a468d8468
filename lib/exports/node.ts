export { afterIo, type ServeOptions, type Server, serve } from "../hosts/node/serve.ts";
export { type StatewireNode, statewireHost } from "../hosts/node/statewire-host.ts";
