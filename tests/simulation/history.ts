/** Runs in a thread of its own, whose globals it takes over. */
import { setMaxListeners } from "node:events";
import { setImmediate } from "node:timers/promises";
import { systemRuntime } from "../../lib/io/runtime.ts";
import { extensionHistory } from "./extension-history.ts";
import { directModel } from "./hosts/direct-model.ts";
import { evenerHub } from "./hosts/hub.ts";
import { remoteHost } from "./hosts/remote-host.ts";
import { sceneOf } from "./scenes.ts";
import { sharersHistory } from "./sharers-history.ts";
import { IDB_GLOBALS, INJECTED } from "./world/indexed-db.ts";
import { Violation, World } from "./world/world.ts";

const PLAYS = {
  "remote host": (world) => extensionHistory(world, remoteHost),
  "direct model": (world) => extensionHistory(world, directModel),
  hub: (world) => extensionHistory(world, evenerHub),
  "two sharers": sharersHistory,
};

let world;

const crash = (error) => world.fail("crashed", error?.stack ?? String(error));

Object.assign(globalThis, IDB_GLOBALS);
setMaxListeners(0);
process.on("uncaughtException", crash).on("unhandledRejection", crash);
console.error = (_, error) => {
  const isInjected = error?.message === INJECTED || error?.problem?.code === "storage-full";
  if (!isInjected) crash(error);
};

export async function runHistory(seed, { trace = false } = {}) {
  const scene = sceneOf(seed);
  world = new World(seed, { trace });
  // A view takes its time and its ids from the page.
  const { now, after, random, uuid } = world;
  Object.assign(systemRuntime, { now, after, random, uuid });
  crypto.randomUUID = uuid;
  // Every abort makes an error, whose stack would be the largest cost of a history.
  Error.stackTraceLimit = trace ? 20 : 0;
  await PLAYS[scene](world).catch((error) => {
    if (error instanceof Violation) world.failure ??= error;
    else crash(error);
  });
  // Rejections that nobody handled are reported only now.
  await setImmediate();
  const { failure, fired, lines } = world;
  return { seed, scene, fired, trace: lines, failure: failure && { rule: failure.rule, message: failure.message } };
}
