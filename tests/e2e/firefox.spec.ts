import { execFileSync } from "node:child_process";
import { FOLDER } from "../support/fake-hub/hub.ts";
import { click, fill, findFirefox, send, startFirefox, texts } from "../support/firefox.ts";
import { test as base, expect } from "../support/hub-extension.ts";
import { MODEL } from "../support/model-server.ts";
import { stallWrites } from "../support/panel.ts";
import { ROOT } from "../support/process.ts";
import { startSite } from "../support/site.ts";

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  async firefox({}, use) {
    const firefox = await startFirefox();
    await use(firefox);
    await firefox.browser.close();
  },
});

test.skip(!findFirefox(), "Firefox is not installed");
test.beforeAll(() => void execFileSync("npm", ["run", "build:firefox"], { cwd: ROOT }));

const REPLIES = '[data-role="assistant"] .markdown';
const OUTBOX = '[aria-label="Outbox"] > li';

test("a Node host answers, and what is written while it is away arrives with no view open", async ({
  firefox,
  host,
  model,
}) => {
  await firefox.addConnection("statewire", { Address: host.url, Token: host.token });
  const panel = await firefox.tab("sidepanel.html");
  await send(panel, "one");
  await texts(panel, REPLIES).toEqual(["Reply to one"]);

  // Firefox opens an add-on's sidebar as it installs it. The driver cannot reach that, but another view can.
  const inSidebar = (code) => panel.evaluate(`browser.extension.getViews({ type: "sidebar" })[0]?.${code}`);
  await expect.poll(() => inSidebar("document.body.textContent")).toContain("Reply to one");
  await inSidebar("close()");
  await expect.poll(() => inSidebar("location.href")).toBeUndefined();

  await host.stop();
  for (const text of ["two", "three"]) await send(panel, text);
  await texts(await firefox.tab("popup.html"), OUTBOX).toHaveLength(2);
  await expect.poll(() => panel.evaluate("browser.action.getBadgeText({})")).toBe("2");
  await firefox.closeViews();
  await host.start();
  await expect.poll(model.prompts, { timeout: 90_000 }).toEqual(["one", "two", "three"]);
  const reopened = await firefox.tab("sidepanel.html");
  await texts(reopened, REPLIES).toEqual(["Reply to one", "Reply to two", "Reply to three"]);
  await texts(reopened, OUTBOX).toEqual([]);
});

test("a direct model streams, and is asked with no Origin", async ({ firefox, model }) => {
  await firefox.addConnection("openai", { Address: model.url, Model: MODEL });
  const panel = await firefox.tab("sidepanel.html");
  const next = model.next();
  await send(panel, "one");
  const turn = (await next).text("Half of it");
  await texts(panel, REPLIES).toEqual(["Half of it"]);
  await click(panel, "Stop");
  await turn.closed;
  await click(panel, "Continue");
  await texts(panel, REPLIES).toEqual(["Half of it", expect.stringContaining("Reply to")]);
  expect(model.turns.map(({ headers }) => headers.origin)).toEqual([undefined, undefined]);
});

test("a message that is not stored yet gives way to the next key", async ({ firefox, model }) => {
  await firefox.addConnection("openai", { Address: model.url, Model: MODEL });
  const panel = await firefox.tab("sidepanel.html");
  await send(panel, "before");
  const draft = () => panel.$eval("[aria-label=Message]", ({ value }) => value);
  const resume = await stallWrites(panel);
  await panel.keyboard.type("sent\nnext");
  expect(await draft()).toBe("next");
  await resume.evaluate((resume) => resume());
  await expect.poll(model.prompts).toEqual(["before", "sent"]);
  expect(await draft()).toBe("next");
});

test("a hub gets its token from the extension, and never from a web page", async ({ firefox, hub }) => {
  await firefox.addConnection("evener", { Address: hub.authUrl });
  const panel = await firefox.tab("sidepanel.html");
  await fill(panel, "Folder", FOLDER);
  await send(panel, "one");
  await texts(panel, REPLIES).toEqual(["Reply to one"]);

  const site = await startSite({ "/": "<title>Site</title>" });
  const page = await firefox.browser.newPage();
  await page.goto(site.local);
  // The header is added only during a handshake, so the hub keeps one waiting while the page tries.
  const release = hub.holdUpgrades();
  const seen = hub.arrivals.length;
  hub.dropAll();
  await expect.poll(() => hub.arrivals.length).toBe(seen + 1);
  await page.evaluate(async (url) => {
    globalThis.ended = new Promise((resolve) => {
      new WebSocket(url.replace("http", "ws")).onclose = () => resolve();
    });
    await fetch(url, { mode: "no-cors" });
  }, `${hub.url}/rpc`);
  release();
  await page.evaluate("ended");

  const [own, ...theirs] = hub.arrivals.slice(seen).map(({ headers }) => [headers.authorization, headers.origin]);
  expect(own).toEqual([`Bearer ${hub.token}`, undefined]);
  expect(theirs.map(([authorization]) => authorization)).toEqual([undefined, undefined]);
  await site.stop();
});
