export { agentFromEnvironment } from "../hosts/environment.ts";
export { afterIo, type ServeOptions, type Server, serve } from "../hosts/node/serve.ts";
export { openSqliteStore } from "../hosts/node/sqlite.ts";
export { type StatewireNode, statewireHost } from "../hosts/node/statewire-host.ts";
export { serveThreads, type ThreadServer, type ThreadServerOptions } from "../hosts/node/thread-server.ts";
