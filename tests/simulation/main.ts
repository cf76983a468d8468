import { parseArgs } from "node:util";
import { FAULTS } from "./faults.ts";
import { PLANTS } from "./plants.ts";
import { bundle, seedsFrom, simulate } from "./simulate.ts";

const PROGRESS_SEEDS = 500;

const text = { type: "string" };
const { values } = parseArgs({
  options: { seed: text, from: text, count: text, minutes: text, threads: text, plant: text },
});

function numberOf(name, fallback) {
  const value = values[name] === undefined ? fallback : Number(values[name]);
  if (value === undefined || value >= 0) return value;
  throw new Error(`--${name} takes a number, not "${values[name]}".`);
}

const plant = values.plant && PLANTS[values.plant];
if (values.plant && !plant) throw new Error(`--plant takes one of: ${Object.keys(PLANTS).join(", ")}.`);
const script = await bundle(plant);
const [seed, minutes] = [numberOf("seed"), numberOf("minutes")];

if (seed === undefined) {
  const from = numberOf("from", 1);
  const deadline = Date.now() + (minutes ?? Number.POSITIVE_INFINITY) * 60_000;
  const enough = ({ seed, scene, failure }) => {
    if (failure) console.log(`seed ${seed} (${scene}): ${failure.message}`);
    if ((seed - from) % PROGRESS_SEEDS === 0) console.log(`at seed ${seed}`);
    return Date.now() > deadline;
  };
  const seeds = seedsFrom(from, numberOf("count", minutes ? undefined : 1000));
  const { histories, fired, failures } = await simulate(script, seeds, { enough, threads: numberOf("threads") });
  for (const kind of FAULTS) console.log(String(fired[kind] ?? 0).padStart(9), kind);
  console.log(`${histories} histories from seed ${from}: ${failures.length} broke the promise.`);
  process.exitCode = failures.length > 0 || FAULTS.some((kind) => !fired[kind]) ? 1 : 0;
} else {
  const enough = ({ scene, trace, failure }) => {
    console.log([...trace, `seed ${seed} (${scene}): ${failure?.message ?? "the promise held"}`].join("\n"));
    process.exitCode = failure ? 1 : 0;
  };
  await simulate(script, [seed], { trace: true, threads: 1, enough });
}
