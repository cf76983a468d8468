import type { Plugin, Rolldown } from "vite";
import { defineConfig } from "wxt";
import { EXTENSION_KEY } from "./lib/model/extension.ts";

const LOOPBACK = ["127.0.0.1", "localhost"].flatMap((host) => [`http://${host}/*`, `ws://${host}/*`]);

/**
 * `connect-src` is open because the user names the servers. Everything that a reply could make a page load
 * is closed. Firefox's default policy would upgrade `ws://` to `wss://`.
 */
const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; font-src 'self' data:; " +
  "img-src 'self' data: blob:; connect-src 'self' http: https: ws: wss: data: blob:; base-uri 'none'; form-action 'none'";

/** A store gives the extension its id, and refuses a manifest with a `key`. */
const FOR_STORE = process.argv.includes("zip");

/** The pages that load a module before they start. */
function pagesOf(id: string, graph: Rolldown.ChunkingContext): string[] {
  const importers = new Set([id]);
  for (const each of importers)
    for (const importer of graph.getModuleInfo(each)?.importers ?? []) importers.add(importer);
  return [...importers].flatMap((each) => /(\w+)\/index\.html$/.exec(each)?.[1] ?? []).sort();
}

/**
 * One chunk for each set of pages. Left alone, the bundler also cuts wherever two lazy parts differ in their needs,
 * and each of the panel's forty pieces then costs a request to the browser process.
 */
const chunksByPage: Plugin = {
  name: "chunks-by-page",
  outputOptions(output) {
    const name = (id: string, graph: Rolldown.ChunkingContext) => pagesOf(id, graph).join("-");
    // A page's own entry stays out, since a lazy part of another page may import its chunk.
    const test = (id: string) => !id.includes("/entrypoints/");
    const groups = [
      { debugName: "pages", name, test, tags: ["$initial" as const], includeDependenciesRecursively: false },
    ];
    return output.format === "iife" ? null : { ...output, codeSplitting: { groups } };
  },
};

export default defineConfig({
  outDir: FOR_STORE ? ".output/store" : ".output",
  zip: { excludeSources: ["dist/**", "tests/**", "test-results/**", "docs/**"] },
  modules: ["@wxt-dev/module-react", "@wxt-dev/webextension-polyfill"],
  modulesDir: "locales",
  imports: false,
  hooks: {
    // `imports: false` only leaves out the types, and any name such as `storage` would still pull in a module.
    "config:resolved": ({ config }) => void Object.assign(config.imports, { autoImport: false }),
  },
  // Chromium refuses to inject a script that holds a noncharacter such as U+FFFF, as the page reader's library does.
  vite: () => ({
    plugins: [chunksByPage],
    build: { rolldownOptions: { output: { minify: { compress: true, mangle: true, codegen: { asciiOnly: true } } } } },
  }),
  manifestVersion: 3,
  manifest: ({ browser }) => ({
    name: "Sidewire",
    description: "__MSG_manifest_description__",
    default_locale: "en",
    permissions: [
      "activeTab",
      "alarms",
      "contextMenus",
      "notifications",
      "scripting",
      "storage",
      "unlimitedStorage",
      ...(browser === "firefox"
        ? ["webRequest", "webRequestBlocking"]
        : ["declarativeNetRequestWithHostAccess", "offscreen"]),
    ],
    optional_permissions: ["tabs"],
    host_permissions: LOOPBACK,
    optional_host_permissions: ["http://*/*", "https://*/*", "ws://*/*", "wss://*/*"],
    content_security_policy: { extension_pages: POLICY },
    commands: {
      "open-panel": { suggested_key: { default: "Alt+Shift+S" }, description: "__MSG_manifest_openPanel__" },
      // Chromium leaves a command unbound if it has the keys for itself, as it has Alt+Shift+A.
      "add-selection": { suggested_key: { default: "Alt+Shift+D" }, description: "__MSG_manifest_addSelection__" },
    },
    ...(browser === "firefox"
      ? {
          browser_specific_settings: {
            gecko: {
              id: "sidewire@sidewire.invalid",
              strict_min_version: "142.0",
              // Mozilla counts all that leaves the browser, even for the user's own server.
              data_collection_permissions: {
                required: ["authenticationInfo", "browsingActivity", "personalCommunications", "websiteContent"],
              },
            },
          },
        }
      : { ...(!FOR_STORE && { key: EXTENSION_KEY }), minimum_chrome_version: "140" }),
  }),
});
