import { expect, test } from "vitest";
import { FAULTS } from "./faults.ts";
import { PLANTS } from "./plants.ts";
import { sceneOf } from "./scenes.ts";
import { bundle, seedsFrom, simulate } from "./simulate.ts";

const SEEDS = 2000;

test(`the promise holds in ${SEEDS} histories, which have every kind of fault`, async () => {
  const { histories, failures, fired } = await simulate(await bundle(), seedsFrom(1, SEEDS));
  expect(failures).toEqual([]);
  expect(histories).toBe(SEEDS);
  expect(Object.keys(fired).sort()).toEqual(FAULTS.toSorted());
});

test("a seed gives the same history, whatever ran before it", async () => {
  const script = await bundle();
  const tracesOf = async (seeds) => {
    const traces = {};
    const enough = ({ seed, trace }) => void Object.assign(traces, { [seed]: trace });
    await simulate(script, seeds, { trace: true, threads: 1, enough });
    return traces;
  };
  const seeds = [...seedsFrom(1, 16)];
  const [forward, backward] = await Promise.all([tracesOf(seeds), tracesOf(seeds.toReversed())]);
  expect(new Set(Object.values(forward).map(String)).size).toBe(seeds.length);
  expect(backward).toEqual(forward);
});

test.concurrent.for(Object.entries(PLANTS))("it catches %s", async ([, plant], { expect }) => {
  let caught;
  const enough = ({ failure }) => {
    caught = failure?.rule;
    return plant.rules.includes(caught);
  };
  const seeds = [...seedsFrom(1, 2 * SEEDS)].filter((seed) => sceneOf(seed) === plant.scene);
  await simulate(await bundle(plant), seeds, { threads: 1, enough });
  expect(plant.rules).toContain(caught);
});

test("a plant that no longer applies is an error", async () => {
  const plant = { file: "lib/outbox/outbox.ts", replace: "no such line", with: "" };
  await expect(bundle(plant)).rejects.toThrow("no longer applies");
});
