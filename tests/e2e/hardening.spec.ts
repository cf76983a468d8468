import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { LIMITS } from "../../lib/model/limits.ts";
import { DATABASE, FORMAT } from "../../lib/store/schema.ts";
import { BUILD } from "../support/chromium.ts";
import { expect, test } from "../support/extension.ts";
import { converse, startReply } from "../support/panel.ts";
import { listen, scratchFolder } from "../support/process.ts";
import { Sidewire } from "../support/sidewire.ts";

const alertOf = ({ page }) => page.getByRole("alert");
const chipsOf = ({ page }) => page.getByRole("list", { name: "Attachments" }).getByRole("listitem");
const textFile = (name, bytes) => ({ name, mimeType: "text/plain", buffer: Buffer.alloc(bytes, "x") });

/** Calls a method of one of the extension's stores once for each list of arguments, and returns the last result. */
function inStore(sidewire, store, method, calls = [[]]) {
  const run = async ([name, store, method, json]) => {
    const { target } = await new Promise((resolve) => indexedDB.open(name).addEventListener("success", resolve));
    const transaction = target.result.transaction(store, "readwrite");
    const requests = JSON.parse(json).map((args) => transaction.objectStore(store)[method](...args));
    await new Promise((resolve) => transaction.addEventListener("complete", resolve));
    target.result.close();
    return requests.at(-1).result;
  };
  return sidewire.evaluate(run, [DATABASE, store, method, JSON.stringify(calls)]);
}

/** A panel on a thread with one exchange in it. */
async function chat(sidewire, model) {
  await sidewire.addModel(model);
  const panel = await sidewire.panelInTab();
  await converse(panel, "first");
  return panel;
}

/** Does `change` to the stored data behind the worker's back, and opens a panel on a new worker. */
async function reopenAfter(sidewire, change) {
  await sidewire.closeViews();
  await change();
  await sidewire.killWorker();
  return sidewire.panelInTab();
}

async function storeHeld(sidewire, count) {
  const [thread] = await inStore(sidewire, "sessions", "getAllKeys");
  const rows = Array.from({ length: count }, (_, rank) => {
    const id = `held-${rank}`;
    const params = [{ runId: id, message: { id, role: "user", parts: [{ type: "text", text: id }] } }];
    const entry = { id, method: "run/send", params, ts: 1, rank, held: true, localMeta: {} };
    return [{ thread, lane: "harness-sdk", entry, attachments: [] }, [thread, id]];
  });
  await inStore(sidewire, "entries", "put", rows);
}

async function expectRefused(panel, text, reason) {
  await panel.composer.fill(text);
  await panel.composer.press("Enter");
  await expect(alertOf(panel)).toContainText(reason);
  await expect(panel.composer).toHaveValue(text);
}

test("attachments past their size or number are refused, and a message at every limit is sent", async ({
  sidewire,
  host,
  model,
}) => {
  model.respond = (turn) => turn.text("Seen").finish();
  await sidewire.addHost(host);
  const panel = await sidewire.panelInTab();
  const attach = (files) => panel.page.locator("input[type=file]").setInputFiles(files);
  const text = "word ".repeat(LIMITS.messageChars / 5);
  await panel.composer.fill(text);

  await attach(textFile("large.txt", LIMITS.attachmentBytes - LIMITS.attachments + 1));
  await expect(chipsOf(panel)).toHaveCount(1);
  await attach(textFile("too-much.txt", LIMITS.attachments));
  await expect(alertOf(panel)).toContainText("5 MiB");
  await attach(Array.from({ length: LIMITS.attachments }, (_, index) => textFile(`${index}.txt`, 1)));
  await expect(alertOf(panel)).toContainText("20 attachments");
  await expect(chipsOf(panel)).toHaveCount(LIMITS.attachments);

  await panel.composer.press("Enter");
  await expect(panel.replies).toContainText("Seen");
  const [prompt] = model.prompts();
  expect([prompt.match(/<file /g).length, prompt.endsWith(text)]).toEqual([LIMITS.attachments, true]);
});

test("a full outbox refuses a message until there is room", async ({ sidewire, model }) => {
  await chat(sidewire, model);
  const panel = await reopenAfter(sidewire, () => storeHeld(sidewire, LIMITS.outboxEntries));
  await expectRefused(panel, "one too many", "is full");
  await panel.outbox.first().getByRole("button", { name: "Remove" }).click();
  await expect(panel.outbox.first()).toContainText("held-1");
  await panel.composer.press("Enter");
  await expect(panel.replies.last()).toContainText("Reply to one too many");
});

test("a full disk refuses a message, which goes once when there is room", async ({ sidewire, model }) => {
  const panel = await chat(sidewire, model);
  const [worker] = sidewire.context.serviceWorkers();
  // The extension has no quota to lower, so its writes are made to fail as they would.
  await worker.evaluate(() => {
    globalThis.isFull = true;
    for (const method of ["add", "put"]) {
      const write = IDBObjectStore.prototype[method];
      IDBObjectStore.prototype[method] = function (...args) {
        if (globalThis.isFull) throw new DOMException("No space left", "QuotaExceededError");
        return write.apply(this, args);
      };
    }
  });
  await expectRefused(panel, "second", "disk is full");
  await expect(panel.outbox).toHaveCount(0);

  await worker.evaluate(() => Object.assign(globalThis, { isFull: false }).isFull);
  await panel.composer.press("Enter");
  await expect(panel.replies.last()).toContainText("Reply to second");
  expect(model.prompts()).toEqual(["first", "second"]);
});

test("a corrupt record is reported and set aside, and its neighbours are kept", async ({ sidewire, model }) => {
  await chat(sidewire, model);
  const panel = await reopenAfter(sidewire, async () => {
    await storeHeld(sidewire, 3);
    const [, key] = await inStore(sidewire, "entries", "getAllKeys");
    await inStore(sidewire, "entries", "put", [[{ entry: "garbled" }, key]]);
  });
  await expect(alertOf(panel)).toContainText("damaged");
  await expect(panel.outbox).toContainText(["held-0", "held-2"]);
  await converse(panel, "second");
  expect(await inStore(sidewire, "setAside", "getAll")).toMatchObject([{ value: { entry: "garbled" } }]);
});

test("data from a newer version is reported and left as it is", async ({ sidewire, model }) => {
  await chat(sidewire, model);
  const upgrade = async ([name, version]) => {
    const { target } = await new Promise((resolve) =>
      indexedDB.open(name, version).addEventListener("success", resolve),
    );
    target.result.close();
  };
  const stored = async () => [
    await sidewire.evaluate(() => indexedDB.databases()),
    await inStore(sidewire, "connections", "getAll"),
    await inStore(sidewire, "localMessages", "getAll"),
  ];
  let before;
  const panel = await reopenAfter(sidewire, async () => {
    await sidewire.evaluate(upgrade, [DATABASE, FORMAT + 1]);
    before = await stored();
  });
  await expect(alertOf(panel)).toContainText("newer Sidewire");
  await expect((await sidewire.tab("options.html")).getByText("newer Sidewire")).toBeVisible();
  expect(before[2]).toHaveLength(2);
  expect(await stored()).toEqual(before);
});

test("a hostile reply runs nothing and requests nothing, and no view is given a token", async ({
  sidewire,
  host,
  model,
}) => {
  const requests = [];
  const trap = createServer(({ url }, response) => response.end(String(requests.push(url))));
  const url = `http://127.0.0.1:${await listen(trap)}`;
  const run = "globalThis.ran=true";
  const reply = [
    `<script>${run}</script><img src=x onerror="${run}"><svg onload="${run}"><image href="${url}/svg"/></svg>`,
    `<iframe src="${url}/frame"></iframe><link rel=stylesheet href="${url}/link"><style>@import "${url}/css";</style>`,
    `<meta http-equiv=refresh content="0;url=${url}/meta"><video poster="${url}/poster"></video>`,
    `[a](javascript:${run}) [b](JaVa&#9;ScRiPt:${run}) <javascript:${run}> [c](data:text/html,x) [d](/options.html)`,
    `![e](${url}/image) ![f][ref] ![g](data:image/svg+xml;base64,${btoa(`<svg xmlns="http://www.w3.org/2000/svg" onload="${run}"><image href="${url}/inner"/></svg>`)})`,
    `[ref]: ${url}/reference`,
    `$$\\href{javascript:${run}}{h} \\includegraphics{${url}/tex} \\htmlStyle{background:url(${url}/style)}{i}$$`,
    `\`\`\`"><img src=${url}/language>\n</pre><img src=${url}/code>\n\`\`\``,
    `${"> ".repeat(5000)}deep`,
    `${"*_[".repeat(5000)}deep`,
    "The end.",
  ].join("\n\n");

  await sidewire.addHost(host);
  await sidewire.context.addInitScript(() => {
    if (!globalThis.chrome?.runtime) return;
    const { connect } = chrome.runtime;
    Object.assign(globalThis, { heard: [], blocked: [] });
    addEventListener("securitypolicyviolation", ({ blockedURI }) => blocked.push(blockedURI));
    chrome.runtime.connect = (...args) => {
      const port = connect(...args);
      port.onMessage.addListener((text) => heard.push(text));
      return port;
    };
  });
  const panel = await sidewire.panelInTab();
  const turn = await startReply(panel, model, `<img src=${url}/title>`);
  turn.reasoning(reply).text(reply).finish();
  await expect(panel.replies).toContainText("The end.");
  await expect(panel.replies.locator(".katex").first()).toBeAttached();
  await expect(panel.replies.locator("script, iframe, style, link, meta, video, a:not([href^=http])")).toHaveCount(0);

  const { ran, blocked, heard } = await panel.page.evaluate(() => ({ ran: globalThis.ran, blocked, heard }));
  expect({ ran, blocked, requests }).toEqual({ ran: undefined, blocked: [], requests: [] });
  expect(heard.join()).toContain(host.url);
  expect(heard.join()).not.toContain(host.token);

  // The page's policy is a second wall, should markup ever get through.
  await panel.page.evaluate((html) => document.body.insertAdjacentHTML("beforeend", html), `<img src=${url}/wall>`);
  await expect.poll(() => panel.page.evaluate(() => blocked)).toEqual([`${url}/wall`]);
  expect(requests).toEqual([]);
  trap.close();
});

test("an update keeps a full outbox, the draft and a live reply", async ({ model }) => {
  const build = scratchFolder("build");
  cpSync(BUILD, build, { recursive: true });
  const sidewire = await new Sidewire({ build }).start();
  try {
    await chat(sidewire, model);
    const held = LIMITS.outboxEntries - 1;
    const before = await reopenAfter(sidewire, () => storeHeld(sidewire, held));
    (await startReply(before, model, "live")).text("Half of it");
    await before.send("queued");
    await before.composer.fill("unsent");
    await expect.poll(() => inStore(sidewire, "localChunks", "count")).toBe(1);
    await expect.poll(() => inStore(sidewire, "drafts", "getAll")).toMatchObject([{ draft: { text: "unsent" } }]);

    const manifest = join(build, "manifest.json");
    writeFileSync(manifest, JSON.stringify({ ...JSON.parse(readFileSync(manifest, "utf8")), version: "999.0.0" }));
    const extensions = await sidewire.context.newPage();
    await extensions.goto("chrome://extensions");
    await extensions.evaluate(async () => {
      await chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true });
      const installed = await chrome.developerPrivate.getExtensionsInfo();
      await chrome.developerPrivate.reload(installed.find(({ name }) => name === "Sidewire").id);
    });
    await expect.poll(() => sidewire.evaluate(() => chrome.runtime.getManifest().version)).toBe("999.0.0");

    const after = await sidewire.panelInTab();
    await expect(after.composer).toHaveValue("unsent");
    await expect(after.replies.last()).toContainText("Half of it");
    await after.button("Continue").click();
    await expect(after.replies.last()).toContainText("Reply to queued");
    await expect(after.questions).toContainText(["first", "live", "queued"]);
    await expect(after.outbox.first()).toContainText("held-0");
    expect(await inStore(sidewire, "entries", "count")).toBe(held);
  } finally {
    await sidewire.dispose();
    rmSync(build, { recursive: true });
  }
});
