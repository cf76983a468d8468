import { setup } from "rivetkit";
import { createClient } from "rivetkit/client";
import { agentFromEnvironment, serve, threadsActor, threadsGateway } from "sidewire/rivet";

const { SIDEWIRE_TOKEN: token, PORT = "8787", HOST = "127.0.0.1" } = process.env;
const { agent } = agentFromEnvironment(process.env);

const registry = setup({ use: { threads: threadsActor({ agent, token }) }, noWelcome: true });
await registry.startAndWait();

const { endpoint, namespace, token: rivetToken } = registry.parseConfig();
const client = createClient<typeof registry>({ endpoint, namespace, token: rivetToken });
const server = await serve(threadsGateway(client.threads, token), { port: Number(PORT), hostname: HOST });
console.log(`Threads are at ${server.url}/threads`);
