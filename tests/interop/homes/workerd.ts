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
  const config = {
    name: EXAMPLE.name,
    compatibilityDate: EXAMPLE.compatibility_date,
    manifest: { mainModule: "worker.js", modules: { "worker.js": { type: "esm", contents: outputFiles[0].text } } },
    env: {},
    exports: {},
  };
  for (const [name, value] of Object.entries(bindings)) config.env[name] = { type: "text", value };
  for (const [name, exportName] of Object.entries(objects)) {
    config.env[name] = { type: "durable-object", worker: config.name, exportName };
    config.exports[exportName] = { type: "durable-object", storage: "sqlite" };
  }
  const [port, data] = [await freePort(), scratchFolder("workerd")];
  const start = async () => {
    // Unless `cf` is off, it downloads a sample `request.cf`.
    const options = { host: "127.0.0.1", port, cf: false, logRequests: false, resourcePersistencePath: data };
    const started = new Miniflare({ ...options, workers: [{ config }] });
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
