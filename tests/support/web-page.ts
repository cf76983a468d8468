import { createServer } from "node:http";
import { chromium } from "@playwright/test";
import { build } from "vite";
import { findBrowser, NO_BROWSER } from "../../lib/cli/launch/find-browser.ts";
import { QUIET_FLAGS } from "./chromium.ts";
import { listen } from "./process.ts";

/** Bundles `entry` and serves it on loopback: as a page at `/`, and alone at `/main.js`. */
export async function servePage(entry, mode = "production") {
  const [{ output }] = await build({
    configFile: false,
    logLevel: "error",
    define: { "process.env.NODE_ENV": JSON.stringify(mode) },
    build: { write: false, lib: { entry, formats: ["iife"], name: "page" } },
  });
  const server = createServer(({ url }, response) => {
    const isScript = url === "/main.js";
    response.setHeader("content-type", `text/${isScript ? "javascript" : "html"}; charset=utf-8`);
    response.end(isScript ? output[0].code : '<!doctype html><body><script src="/main.js"></script>');
  });
  const url = `http://127.0.0.1:${await listen(server)}/`;
  return { url, close: () => server.close().closeAllConnections() };
}

/** The system's Chromium without the extension. With no profile it uses a temporary one. */
export function plainBrowser(profile = "") {
  const executablePath = findBrowser();
  if (!executablePath) throw new Error(NO_BROWSER);
  return chromium.launchPersistentContext(profile, { executablePath, args: QUIET_FLAGS });
}
