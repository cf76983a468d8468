/**
 * npm run chaos [-- host|hub] [--messages 1000] [--seed N]
 * npm run chaos -- soak [--minutes 60]
 */
import { randomInt } from "node:crypto";
import { parseArgs } from "node:util";
import { chaos } from "./chaos.ts";
import { soak } from "./soak.ts";
import { TARGETS } from "./targets.ts";

const number = (value) => ({ type: "string", default: String(value) });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { messages: number(1000), seed: number(randomInt(1_000_000)), minutes: number(60) },
});
const bad = Object.keys(values).find((name) => !(Number(values[name]) > 0));
if (bad) throw new Error(`--${bad} takes a number above 0`);

async function run(name) {
  if (name === "soak") return soak(Number(values.minutes));
  if (!(name in TARGETS)) return ["there is no such run: choose host, hub or soak"];
  console.log(`${name}: seed ${values.seed}`);
  return chaos(name, { messages: Number(values.messages), seed: Number(values.seed) });
}

for (const name of positionals.length > 0 ? positionals : Object.keys(TARGETS)) {
  const faults = await run(name);
  for (const fault of faults) console.error(`${name} FAILED: ${fault}`);
  if (faults.length > 0) process.exitCode = 1;
  else console.log(`${name} passed`);
}
