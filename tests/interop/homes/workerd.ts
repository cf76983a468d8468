import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { Miniflare } from "miniflare";
import { MODEL } from "../../support/model-server.ts";
import { freePort, ROOT, scratchFolder } from "../../support/process.ts";

const EXAMPLE = JSON.parse(readFileSync(join(ROOT, "examples/cloudflare/wrangler.json"), "utf8"));

/** Bundles a Worker as Wrangler does, and runs it on workerd, which can be restarted on the same port and data. */
export async function startWorkerd(entry, { objects, bindings = {} }) {
  const { outputFiles } = await build({
    entryPoints: [join(ROOT, entry)],
    bundle: true,
    write: false,
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    define: { "process.env.NODE_ENV": '"production"' },
    tsconfig: join(ROOT, "examples/tsconfig.json"),
  });
  const [port, data] = [await freePort(), scratchFolder("workerd")];
  const start = async () => {
    const started = new Miniflare({
      host: "127.0.0.1",
      port,
      // Otherwise it downloads a sample `request.cf`.
      cf: false,
      modules: [{ type: "ESModule", path: join(ROOT, "worker.js"), contents: outputFiles[0].text }],
      compatibilityDate: EXAMPLE.compatibility_date,
      durableObjects: Object.fromEntries(
        Object.entries(objects).map(([name, className]) => [name, { className, useSQLite: true }]),
      ),
      durableObjectsPersist: data,
      bindings,
    });
    await started.ready;
    return started;
  };
  let miniflare = await start();
  return {
    root: `http://127.0.0.1:${port}`,
    /** Miniflare ends workerd with SIGKILL. */
    async restart() {
      await miniflare.dispose();
      miniflare = await start();
    },
    async dispose() {
      await miniflare.dispose();
      rmSync(data, { recursive: true, force: true });
    },
  };
}

/** examples/cloudflare, on `model`. */
export async function startCloudflareExample({ model, token = "test-token" }) {
  const workerd = await startWorkerd(`examples/cloudflare/${EXAMPLE.main}`, {
    objects: Object.fromEntries(EXAMPLE.durable_objects.bindings.map(({ name, class_name }) => [name, class_name])),
    bindings: {
      ...(model && { OPENAI_BASE_URL: model.url, SIDEWIRE_MODEL: MODEL }),
      ...(token && { SIDEWIRE_TOKEN: token }),
    },
  });
  return { ...workerd, token, url: `${workerd.root}/threads` };
}
