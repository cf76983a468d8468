import { readFileSync } from "node:fs";
import { join } from "node:path";
import { EXTENSION_ID } from "../../lib/model/extension.ts";
import { expect, test } from "../support/extension.ts";
import { ROOT } from "../support/process.ts";
import { SITE_FLAGS, startSite } from "../support/site.ts";

const SECRET = "hunter2-secret";
const ICON = readFileSync(join(ROOT, "public/icon/128.png"));
const PROSE = "The total is the sum of each line's price and its tax, rounded once at the very end. ".repeat(8);

const APP = `<!doctype html><title>Checkout</title>
  <script>if (location.search) console.error("early %s", "boot")</script>
  <body style="margin: 0; background: #fff">
  <nav><a href="/elsewhere">Site navigation</a></nav>
  <main>
    <h2>How totals work</h2><p>${PROSE}</p><pre><code>total = sum(lines)</code></pre>
    <table><tr><td><table><tr><td>Nested <input type="password" value="${SECRET}"></td></tr></table></td></tr></table>
    <form id="pay" style="width: 200px; height: 100px; padding: 20px; background: rgb(200, 0, 0)"
        onclick="document.title = 'clicked'">
      <input name="password" value="${SECRET}" data-value="${SECRET}" style="color: rgb(0, 0, 255); font: bold 20px serif">
      <input type="hidden" name="csrf" value="${SECRET}"><input name="city" value="Oslo">
    </form>
    <img src="/icon.png" alt=""><img src="/shape.svg" alt="">
  </main>`;

let site;
test.use({ chromiumOptions: { flags: SITE_FLAGS } });
test.beforeAll(async () => {
  const shape =
    '<svg xmlns="http://www.w3.org/2000/svg" width="60" height="40"><path d="M0 0h60v40H0z" fill="#080"/></svg>';
  site = await startSite({ "/": APP, "/icon.png": ["image/png", ICON], "/shape.svg": ["image/svg+xml", shape] });
});
test.afterAll(() => site.stop());

async function beside(sidewire, model, url) {
  await sidewire.addModel(model);
  const panel = await sidewire.openPanel();
  const page = await sidewire.context.newPage();
  await page.goto(url);
  return {
    page,
    panel,
    chips: panel.page.getByRole("list", { name: "Attachments" }).locator(".chip"),
    async choose(name) {
      await panel.button("Attach").click();
      await panel.page.getByRole("menuitem", { name }).click();
    },
    /** What the model is given when the draft is sent. */
    async send() {
      const next = model.next();
      await panel.send("Why?");
      const turn = await next;
      turn.text("Because.").finish();
      const parts = [turn.body.messages.at(-1).content].flat();
      return { text: turn.prompt, pictures: parts.flatMap((part) => part.image_url?.url ?? []) };
    },
  };
}

/** Clicks the toolbar icon on that page, which grants `activeTab`. */
async function callOn(sidewire, page) {
  const { targetInfos } = await sidewire.cdp.send("Target.getTargets", { filter: [{ type: "tab" }] });
  const { targetId } = targetInfos.find(({ url }) => url === page.url());
  const opening = sidewire.context.waitForEvent("page");
  await sidewire.cdp.send("Extensions.triggerAction", { id: EXTENSION_ID, targetId });
  await (await opening).close();
}

async function clickMenu(sidewire, page, info) {
  const [worker] = sidewire.context.serviceWorkers();
  await worker.evaluate(
    async ([info, url]) => chrome.contextMenus.onClicked.dispatch(info, (await chrome.tabs.query({ url }))[0]),
    [info, page.url()],
  );
}

/** A picture's size, and how many of its pixels have each of `colours`. */
const measure = (page, url, colours) =>
  page.evaluate(
    async ([url, colours]) => {
      const bitmap = await createImageBitmap(await (await fetch(url)).blob());
      const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
      context.drawImage(bitmap, 0, 0);
      const { data, width, height } = context.getImageData(0, 0, bitmap.width, bitmap.height);
      const counts = colours.map(() => 0);
      for (let at = 0; at < data.length; at += 4) counts[colours.indexOf(data.subarray(at, at + 3).join())]++;
      return { width, height, counts: [...counts] };
    },
    [url, colours],
  );

test("the page goes as clean Markdown, and its link and selection beside it", async ({ sidewire, model }) => {
  const { page, panel, chips, choose, send } = await beside(sidewire, model, site.local);
  await page.locator("pre").selectText();
  for (const [index, item] of ["This page as text", "Link to this page", "Selected text"].entries()) {
    await choose(item);
    await expect(chips).toHaveCount(index + 1);
  }
  await expect(chips).toHaveText(["Checkout", "Checkout", "total = sum(lines)"]);
  await expect(panel.composer).toBeFocused();
  const { text } = await send();
  expect(text).toContain(`# Checkout\n${site.local}/\n\n## How totals work\n\nThe total is`);
  expect(text).toContain(`\`\`\`\ntotal = sum(lines)\n\`\`\`\nCheckout\n${site.local}/`);
  expect(text).not.toContain("Site navigation");
  expect(text).not.toContain(SECRET);
  await expect(page.locator("[name=password]")).toHaveAttribute("value", SECRET);
});

test("a picked element brings its selector, HTML, styles and picture, and no password", async ({ sidewire, model }) => {
  const { page, panel, chips, choose, send } = await beside(sidewire, model, site.foreign);
  await callOn(sidewire, page);
  await choose("Point at an element");
  await page.locator("[popover]").waitFor();
  const { x, y } = await page.locator("#pay").boundingBox();
  await page.mouse.click(x + 5, y + 5);
  await expect(chips).toHaveText(["#pay", "#pay"]);
  await expect(page).toHaveTitle("Checkout");

  const { text, pictures } = await send();
  for (const fact of ["Selector: #pay", '<input name="city" value="Oslo">', "background-color: rgb(200, 0, 0);"]) {
    expect(text).toContain(fact);
  }
  expect(text).not.toContain(SECRET);
  const { width, height, counts } = await measure(panel.page, pictures[0], ["200,0,0", "0,0,255"]);
  expect([width, height]).toEqual([240 + 12, 140 + 24]);
  expect(counts[0]).toBeGreaterThan(20_000);
  expect(counts[1]).toBe(0);
});

test("an element can be picked by keys, and its missing picture is explained", async ({ sidewire, model }) => {
  const { page, panel, chips, choose } = await beside(sidewire, model, site.local);
  await choose("Point at an element");
  await page.locator("[popover]").waitFor();
  await page.keyboard.press("Escape");
  await expect(page.locator("[popover]")).toHaveCount(0);

  await page.locator("[name=city]").focus();
  await choose("Point at an element");
  await page.locator("[popover]").waitFor();
  for (const key of ["ArrowUp", "Enter"]) await page.keyboard.press(key);
  await expect(chips).toHaveText(["#pay"]);
  await expect(panel.page.getByRole("alert")).toContainText("toolbar icon");
});

test("the picker obeys keys pressed in the panel, which then takes typing again", async ({ sidewire, model }) => {
  const { page, panel, chips, choose } = await beside(sidewire, model, site.local);
  await choose("Point at an element");
  await page.locator("[popover]").waitFor();
  await panel.page.keyboard.press("Escape");
  await expect(page.locator("[popover]")).toHaveCount(0);
  await expect(panel.composer).toBeFocused();

  await page.locator("[name=city]").focus();
  await choose("Point at an element");
  await page.locator("[popover]").waitFor();
  for (const key of ["ArrowUp", "Enter"]) await panel.page.keyboard.press(key);
  await expect(chips).toHaveText(["#pay"]);
  await expect(panel.composer).toBeFocused();

  await clickMenu(sidewire, page, { menuItemId: "add-element" });
  await page.locator("[popover]").waitFor();
  await panel.composer.press("Escape");
  await expect(page.locator("[popover]")).toHaveCount(0);
});

test("a screenshot, and an image as its file or as drawn", async ({ sidewire, model }) => {
  const { page, panel, chips, choose, send } = await beside(sidewire, model, site.foreign);
  await callOn(sidewire, page);
  await choose("Screenshot");
  await expect(chips).toHaveCount(1);
  await clickMenu(sidewire, page, { menuItemId: "add-image", srcUrl: `${site.foreign}/icon.png` });
  await expect(chips).toHaveCount(2);
  await clickMenu(sidewire, page, { menuItemId: "add-image", srcUrl: `${site.foreign}/shape.svg` });
  await expect(chips).toHaveText(["screenshot", "icon.png", "shape.svg"]);

  const [shot, icon, shape] = (await send()).pictures;
  expect((await measure(panel.page, shot, [])).width).toBe(await page.evaluate(() => innerWidth));
  expect(icon).toBe(`data:image/png;base64,${ICON.toString("base64")}`);
  expect(await measure(panel.page, shape, ["0,136,0"])).toEqual({ width: 60, height: 40, counts: [2400] });
});

test("errors are recorded from when that is turned on, through a reload and the worker's death", async ({
  sidewire,
  model,
}) => {
  const { page, panel, chips, choose, send } = await beside(sidewire, model, site.local);
  const isHooked = (page) => page.evaluate(() => !console.error.toString().includes("error"));
  await page.evaluate(() => console.error("too early"));
  expect(await isHooked(page)).toBe(false);
  await choose("Record errors in this tab");
  await expect.poll(() => isHooked(page)).toBe(true);
  await page.evaluate(async (secret) => {
    console.error("broken", { password: secret, step: 2 });
    await fetch(`/api/pay?token=${secret}&id=7`, { method: "post" });
    const request = new XMLHttpRequest();
    request.open("GET", "/api/cart");
    request.send();
    await new Promise((resolve) => request.addEventListener("loadend", resolve));
    const script = document.createElement("script");
    script.textContent = "null.total";
    document.body.append(script);
  }, SECRET);
  const recorded = () =>
    panel.page.evaluate(async () => JSON.stringify(await chrome.storage.session.get("recordings")));
  await expect.poll(recorded).toContain("uncaught");
  await sidewire.killWorker();

  const other = await sidewire.context.newPage();
  await other.goto(`${site.local}/?other`);
  await expect.poll(() => isHooked(other)).toBe(false);
  await other.close();
  await page.bringToFront();
  await page.goto(`${site.local}/?again`);
  await expect.poll(recorded).toContain("early boot");

  await choose("Recorded errors");
  await expect(chips).toHaveText(["console (5)"]);
  const { text } = await send();
  expect(text).toContain('[console] broken {"password":"…","step":2}');
  expect(text).toContain("[request] POST /api/pay?token=…&id=7: 404 Not Found");
  expect(text).toContain("[request] GET /api/cart: 404 Not Found");
  expect(text).toContain("[uncaught] TypeError: Cannot read properties of null");
  expect(text).not.toContain("too early");

  await choose("End recording");
  await expect.poll(() => isHooked(page)).toBe(false);
});

test("a page that cannot be read says why", async ({ sidewire, model }) => {
  const { page, panel, chips, choose } = await beside(sidewire, model, site.foreign);
  await choose("This page as text");
  await expect(panel.page.getByRole("dialog")).toContainText("Allow access to this site?");
  await panel.button("Cancel").click();

  await page.goto("chrome://version");
  await choose("This page as text");
  await expect(panel.page.getByRole("alert")).toContainText("does not let extensions read this page");
  await expect(chips).toHaveCount(0);
});
