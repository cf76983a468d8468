export { agentFromEnvironment } from "../hosts/environment.ts";
export { serve } from "../hosts/node/serve.ts";
export { StatewireRivet, statewireActor } from "../hosts/rivet/actor.ts";
export { threadsGateway } from "../hosts/rivet/gateway.ts";
export { threadsActor } from "../hosts/rivet/threads.ts";
