/** The fake hub as a process that can be killed: `node main.ts --port N --state FILE [--per-second N]`. */
import { parseArgs } from "node:util";
import { startFakeHub } from "./server.ts";

const text = { type: "string" };
const { values } = parseArgs({ options: { port: text, state: text, "per-second": text } });
const hub = await startFakeHub({ port: Number(values.port ?? 0), stateFile: values.state });
hub.respond = async (turn) => {
  await turn.say(`Reply to ${turn.prompt}`, { perSecond: Number(values["per-second"] ?? "Infinity") });
  turn.finish();
};
console.log(hub.authUrl);
