import { parentPort } from "node:worker_threads";
import { runHistory } from "./history.ts";

parentPort.on("message", async ({ seed, trace }) => parentPort.postMessage(await runHistory(seed, { trace })));
