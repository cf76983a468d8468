import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect } from "@playwright/test";
import puppeteer from "puppeteer-core";
import { ROOT } from "./process.ts";

const BUILD = join(ROOT, ".output/firefox-mv3");
const ADDON_ID = "sidewire@sidewire.invalid";
/** Firefox otherwise makes one up for each profile. */
const UUID = "5f1de000-0000-4000-8000-000000000001";

export const findFirefox = () =>
  spawnSync("which", ["firefox-esr", "firefox"], { encoding: "utf8" }).stdout?.split("\n")[0];

/** The texts of all that `selector` matches, to be polled. */
export const texts = (page, selector) =>
  expect.poll(() => page.$$eval(selector, (elements) => elements.map((element) => element.textContent)));

export const click = (page, name) => page.locator(`::-p-aria([name="${name}"][role="button"])`).click();

export async function fill(page, label, text) {
  await page.locator(`input::-p-aria(${label})`).click({ count: 3 });
  await page.keyboard.type(text);
}

export async function send(panel, text) {
  await panel.locator("[aria-label=Message]").click();
  await panel.keyboard.type(text);
  await panel.keyboard.press("Enter");
  const refusalOrDraft = () =>
    document.querySelector("[role=alert]")?.textContent ?? document.querySelector("[aria-label=Message]").value;
  await expect.poll(() => panel.evaluate(refusalOrDraft)).toBe("");
}

/** The system's Firefox with the build as a temporary add-on. Playwright drives only a Firefox of its own. */
export async function startFirefox() {
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: findFirefox(),
    // Lets the driver into an extension's pages.
    args: ["--remote-allow-system-access"],
    extraPrefsFirefox: { "extensions.webextensions.uuids": JSON.stringify({ [ADDON_ID]: UUID }) },
    timeout: 120_000,
  });
  await browser.installExtension(BUILD);
  const views = [];

  async function tab(name) {
    const page = await browser.newPage();
    // The driver hears of no navigation to an extension's page, so it would wait in vain.
    page.goto(`moz-extension://${UUID}/${name}`).catch(() => {});
    const state = () => page.evaluate("location.pathname + ' ' + document.readyState").catch(String);
    await expect.poll(state).toBe(`/${name} complete`);
    views.push(page);
    return page;
  }

  const closeViews = () => Promise.all(views.splice(0).map((page) => page.close()));

  async function addConnection(kind, fields) {
    const page = await tab("options.html");
    await click(page, "Add connection");
    await (await page.waitForSelector("select")).select(kind);
    for (const [label, text] of Object.entries({ Name: kind, ...fields })) await fill(page, label, text);
    await click(page, "Save");
    await texts(page, "dialog").toEqual([]);
    await closeViews();
  }

  return { browser, tab, closeViews, addConnection };
}
