import { execFileSync } from "node:child_process";
import { startDisplay } from "../support/display.ts";
import { test as base, expect } from "../support/extension.ts";
import { hasProgram } from "../support/process.ts";
import { Sidewire } from "../support/sidewire.ts";
import { SITE_FLAGS, startSite } from "../support/site.ts";

const CODE = "  if (ready) {\n\t  run(`a`,  b);\n  }";
const PAGE = `<!doctype html><title>Recipes</title><pre style="margin:0;font-size:40px">${CODE}</pre>
<textarea>${CODE}</textarea><input type="password" value="hunter2"><iframe srcdoc="<pre>${CODE}</pre>"></iframe>`;

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  async site({}, use) {
    const site = await startSite({ "/": PAGE });
    await use(`${site.local}/`);
    await site.stop();
  },
});

const quote = (site) => `\`\`\`\n${CODE}\n\`\`\`\nRecipes\n${site}`;

async function visit(sidewire, site) {
  const page = await sidewire.context.newPage();
  await page.goto(site);
  return page;
}

/** A headless browser has no menu, so this fires the event that a click would. */
function choose(sidewire, url, info) {
  const click = async ({ url, info }) =>
    chrome.contextMenus.onClicked.dispatch(info, (await chrome.tabs.query({ url }))[0]);
  return sidewire.context.serviceWorkers()[0].evaluate(click, { url, info });
}

test("the real menu sends indented lines as they stood, with the worker asleep", async ({ site, model }) => {
  test.skip(!hasProgram("Xvfb") || !hasProgram("xdotool"), "needs Xvfb and xdotool");
  const display = await startDisplay();
  const xdotool = (...args) =>
    execFileSync("xdotool", args.map(String), { env: { ...process.env, DISPLAY: display.name } });
  const sidewire = await new Sidewire({ display: display.name, flags: SITE_FLAGS }).start();
  try {
    await sidewire.addModel(model);
    await sidewire.closeViews();
    // The manifest does not cover this host, so only the click can give access to it.
    const foreign = site.replace("localhost", "site.test");
    const page = await visit(sidewire, foreign);
    await page.locator("pre").selectText();
    await sidewire.killWorker();
    const [x, y] = await page.evaluate(() => [screenX + 150, screenY + outerHeight - innerHeight + 20]);
    xdotool("mousemove", x, y, "click", 3, "sleep", 1.5);
    xdotool("key", "End", "Up", "Right", "sleep", 0.5, "key", "Return");
    await expect.poll(model.prompts).toEqual([quote(foreign)]);
  } finally {
    await sidewire.dispose();
    await display.stop();
  }
});

test("a selection is read from a textarea and from a frame, but never from a password", async ({
  sidewire,
  site,
  model,
}) => {
  await sidewire.addModel(model);
  const page = await visit(sidewire, site);
  await page.locator("input").selectText();
  await choose(sidewire, site, { menuItemId: "send-selection", frameId: 0 });
  await expect.poll(() => sidewire.evaluate(() => chrome.notifications.getAll())).toHaveProperty("send-selection");

  await page.locator("textarea").selectText();
  await choose(sidewire, site, { menuItemId: "send-selection", frameId: 0 });
  await expect.poll(model.prompts).toEqual([quote(site)]);

  await page.locator("textarea").press("End");
  await page.frameLocator("iframe").locator("pre").selectText();
  await choose(sidewire, site, { menuItemId: "send-selection" });
  await expect.poll(model.prompts).toEqual([quote(site), quote(site)]);
});

test("a selection added before there is a connection goes with the first question", async ({
  sidewire,
  site,
  model,
}) => {
  const page = await visit(sidewire, site);
  await page.locator("pre").selectText();
  await choose(sidewire, site, { menuItemId: "add-selection", frameId: 0 });
  await sidewire.addModel(model);
  const panel = await sidewire.panelInTab();
  await expect(panel.page.getByRole("button", { name: /^if \(ready\)/ })).toBeVisible();
  await panel.send("What does it do?");
  await expect.poll(() => model.prompts()[0]).toContain(quote(site));
  expect(model.prompts()[0]).toContain("What does it do?");
});

test("a content script cannot open the worker's ports, nor save a connection", async ({ sidewire, site, model }) => {
  await visit(sidewire, site);
  const outcome = await sidewire.evaluate(
    async ({ url, address }) => {
      const func = async (address) => {
        const provision = { id: "page", kind: "openai", name: "Page", address };
        const answer = await chrome.runtime.sendMessage({ provision });
        await new Promise((resolve) => chrome.runtime.connect({ name: "app" }).onDisconnect.addListener(resolve));
        return answer ?? "unanswered";
      };
      const [tab] = await chrome.tabs.query({ url });
      return (await chrome.scripting.executeScript({ target: { tabId: tab.id }, func, args: [address] }))[0].result;
    },
    { url: site, address: model.url },
  );
  expect(outcome).toBe("unanswered");
});

test("a sent selection reads as a quotation, and titles its thread with its words", async ({
  sidewire,
  site,
  model,
}) => {
  await sidewire.addModel(model);
  await (await visit(sidewire, site)).locator("pre").selectText();
  await choose(sidewire, site, { menuItemId: "send-selection", frameId: 0 });
  await expect.poll(model.prompts).toEqual([quote(site)]);
  const { page, questions } = await sidewire.panelInTab();
  expect(await questions.getByRole("blockquote").textContent()).toBe(CODE);
  await expect(questions.locator("figcaption")).toHaveText(`Recipes ${site}`);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("if (ready) { run(`a`, b); }");
});

test("the complaint about one try goes with the next", async ({ sidewire, site, model }) => {
  await sidewire.addModel(model);
  const panel = await sidewire.panelInTab();
  const page = await visit(sidewire, site);
  await choose(sidewire, site, { menuItemId: "add-selection", frameId: 0 });
  await expect(panel.page.getByRole("alert")).toContainText("Nothing is selected");
  await page.locator("pre").selectText();
  await choose(sidewire, site, { menuItemId: "add-selection", frameId: 0 });
  await expect(panel.page.getByRole("button", { name: /^if \(ready\)/ })).toBeVisible();
  await expect(panel.page.getByRole("alert")).toBeHidden();
});
