/**
 * What is measured. Each subject takes a transcript and the `defer` of a `scoped`, and returns a browser
 * whose panel opens on that thread, with `next()`: the next reply, to `write` and `end`.
 */
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "vite";
import { ThreadHost } from "../../../lib/agent/thread-host.ts";
import { openSqliteStore } from "../../../lib/hosts/node/sqlite.ts";
import { EXTENSION_KEY } from "../../../lib/model/extension.ts";
import { textOf } from "../../../lib/model/message.ts";
import { jsonOf } from "../../../lib/worker/transfer/json.ts";
import { startFakeHub } from "../../support/fake-hub/server.ts";
import { startModelServer } from "../../support/model-server.ts";
import { ROOT, scratchFolder } from "../../support/process.ts";
import { startProxy } from "../../support/proxy.ts";
import { now } from "../clock.ts";
import { startBuiltHost } from "../host/built.ts";
import { ProbedBrowser } from "./browser.ts";
import { historyCost } from "./history.ts";

/** A frame that is no longer than this holds no message. */
const PING_BYTES = 128;

async function startBrowser(defer, options) {
  const browser = new ProbedBrowser(options);
  defer(() => browser.dispose());
  return browser.start();
}

async function startModel(defer) {
  const model = await startModelServer();
  defer(model.stop);
  const next = async () => {
    const turn = await model.next();
    return { write: turn.text, end: () => turn.finish() };
  };
  return { model, next };
}

async function openListed(browser, { title, last }) {
  const panel = await browser.panelInTab();
  await panel.button("Threads").click();
  await panel.page.locator(".thread-choice", { hasText: title }).click();
  await panel.replies.getByText(last).waitFor();
}

export async function importThread(browser, thread) {
  const panel = await browser.panelInTab();
  await panel.button("Threads").click();
  const file = { name: "thread.json", mimeType: "application/json", buffer: Buffer.from(jsonOf(thread)) };
  await panel.page.getByRole("dialog").locator("input[type=file]").setInputFiles(file);
  await panel.replies.getByText(thread.last).waitFor();
  // A search is answered once all that is stored has been indexed.
  await panel.button("Threads").click();
  await panel.page.getByRole("searchbox").fill(thread.last);
  await panel.page.getByRole("dialog").getByText(thread.last).waitFor({ timeout: 120_000 });
}

export async function direct(thread, defer) {
  const { model, next } = await startModel(defer);
  const browser = await startBrowser(defer);
  await browser.addModel(model);
  await importThread(browser, thread);
  return { browser, next, historyCost: () => historyCost(model, browser) };
}

export async function nodeHost(thread, defer) {
  const { model, next } = await startModel(defer);
  const data = scratchFolder("host");
  const store = await openSqliteStore(join(data, "threads.db"));
  await new ThreadHost({ store }).restore("long", thread);
  store.close();
  const host = await startBuiltHost({ model, data });
  defer(host.dispose);
  const browser = await startBrowser(defer);
  const proxy = await startProxy(host.port);
  defer(proxy.stop);
  let arrivedAt;
  proxy.onRequest = (bytes) => {
    if (bytes.length > PING_BYTES) arrivedAt ??= now();
  };
  await browser.addHost({ ...host, url: host.url.replace(host.port, proxy.port) });
  await openListed(browser, thread);
  const nextAtHost = async () => {
    arrivedAt = undefined;
    return { ...(await next()), arrivedAt };
  };
  return { browser, next: nextAtHost };
}

export async function hub(thread, defer) {
  const hub = await startFakeHub();
  defer(hub.stop);
  hub.addSession({ name: thread.title }).seed(thread.messages.length, (index) => textOf(thread.messages[index]));
  const browser = await startBrowser(defer);
  await browser.addConnection({ kind: "Evener hub", address: hub.authUrl });
  await openListed(browser, thread);
  const next = async () => {
    const turn = await hub.next();
    const stream = turn.stream();
    const end = () => {
      stream.end();
      turn.finish();
    };
    return { write: stream.write, end };
  };
  return { browser, next, hub };
}

/** An extension whose panel is one of `baseline/`, with the thread in a file beside it. */
const baseline = (entry, define) => async (thread, defer) => {
  const { model, next } = await startModel(defer);
  const outDir = scratchFolder("baseline");
  defer(() => rmSync(outDir, { recursive: true }));
  const root = join(ROOT, "tests/bench/panel/baseline");
  await build({
    root,
    configFile: false,
    logLevel: "error",
    resolve: { alias: { "/entry": join(root, entry) } },
    define: { MODEL_URL: JSON.stringify(model.url), ...define },
    build: { outDir, rolldownOptions: { input: join(root, "sidepanel.html") } },
  });
  const manifest = { manifest_version: 3, name: entry, version: "1", host_permissions: ["http://127.0.0.1/*"] };
  writeFileSync(join(outDir, "manifest.json"), JSON.stringify({ ...manifest, key: EXTENSION_KEY }));
  const messages = thread.messages.map((message) => ({ role: message.role, content: textOf(message) }));
  writeFileSync(join(outDir, "thread.json"), JSON.stringify(messages));
  const browser = await startBrowser(defer, { build: outDir });
  await browser.tab("manifest.json");
  return { browser, next };
};

export const floor = baseline("floor.tsx", { EVERY_FRAME: false });
/** The floor that the fixed limits were set beside, to tell how this machine compares with that one. */
export const floorAt60 = baseline("floor.tsx", { EVERY_FRAME: true });
export const stock = baseline("stock.tsx");
