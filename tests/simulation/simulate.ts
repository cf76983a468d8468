import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { build } from "esbuild";

const ROOT = join(import.meta.dirname, "../..");
const MAX_THREADS = 4;
/** A history ends with its signals live, and Node keeps all that their listeners reach: about 1 MB each time. */
const HISTORIES_PER_THREAD = 500;

/** The product and its world as one script. A `plant` replaces one piece of one file of the product. */
export async function bundle(plant) {
  let isPlanted = !plant;
  const setup = (builder) => {
    builder.onResolve({ filter: /agent\/models\/(model-agent|probe|server)\.ts$/ }, () => ({
      path: join(import.meta.dirname, "hosts/model-stand-in.ts"),
    }));
    builder.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      if (!plant || path !== join(ROOT, plant.file)) return undefined;
      const pieces = (await readFile(path, "utf8")).split(plant.replace);
      isPlanted = pieces.length === 2;
      return { contents: pieces.join(plant.with), loader: "ts" };
    });
  };
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, "thread.ts")],
    bundle: true,
    write: false,
    platform: "node",
    tsconfigRaw: {},
    plugins: [{ name: "simulation", setup }],
  });
  if (!isPlanted) throw new Error(`The plant no longer applies: ${plant.file} must have "${plant.replace}" once.`);
  return outputFiles[0].text;
}

export function* seedsFrom(first, count = Number.POSITIVE_INFINITY) {
  for (let seed = first; seed < first + count; seed++) yield seed;
}

/** Runs the history of each seed, until there are no more or `enough` says so of a result. */
export async function simulate(script, seeds, { trace, threads = availableParallelism(), enough = () => false } = {}) {
  const report = { histories: 0, fired: {}, failures: [] };
  const queue = seeds[Symbol.iterator]();
  let isOver = false;
  const work = async () => {
    const worker = new Worker(script, { eval: true, execArgv: [], resourceLimits: { maxYoungGenerationSizeMb: 96 } });
    try {
      for (let count = 0; count < HISTORIES_PER_THREAD; count++) {
        const next = queue.next();
        if (next.done || isOver) return;
        worker.postMessage({ seed: next.value, trace });
        const [result] = await once(worker, "message");
        report.histories++;
        for (const [kind, times] of Object.entries(result.fired))
          report.fired[kind] = (report.fired[kind] ?? 0) + times;
        if (result.failure) report.failures.push(`seed ${result.seed} (${result.scene}): ${result.failure.message}`);
        isOver ||= enough(result);
      }
    } finally {
      await worker.terminate();
    }
    await work();
  };
  await Promise.all(Array.from({ length: Math.min(threads, MAX_THREADS) }, work));
  return report;
}
