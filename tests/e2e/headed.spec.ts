import { execFileSync } from "node:child_process";
import { startDisplay } from "../support/display.ts";
import { test as base, expect } from "../support/extension.ts";
import { hasProgram } from "../support/process.ts";
import { panelOf, Sidewire } from "../support/sidewire.ts";
import { SITE_FLAGS, startSite } from "../support/site.ts";

const PAGE = "<!doctype html><title>Recipes</title><main><p>Stir until it thickens.</p></main>";

/** A browser on a screen, showing a site that the manifest does not cover, and a keyboard that the browser itself hears. */
const test = base.extend({
  async desk({ model }, use) {
    base.skip(!hasProgram("Xvfb") || !hasProgram("xdotool"), "needs Xvfb and xdotool");
    const [display, site] = await Promise.all([startDisplay(), startSite({ "/": PAGE })]);
    const sidewire = await new Sidewire({ display: display.name, flags: SITE_FLAGS }).start();
    await sidewire.addModel(model);
    await sidewire.closeViews();
    const page = await sidewire.context.newPage();
    await page.goto(site.foreign);
    const env = { ...process.env, DISPLAY: display.name };
    const press = (...keys) => execFileSync("xdotool", ["key", ...keys], { env });
    await use({ sidewire, page, press });
    await sidewire.dispose();
    await Promise.all([display.stop(), site.stop()]);
  },
});

const chipsOf = (panel) => panel.page.getByRole("list", { name: "Attachments" }).locator(".chip");

async function openedBy({ sidewire, press }, keys) {
  press(keys);
  const find = () => sidewire.context.pages().find((page) => page.url().endsWith("sidepanel.html"));
  await expect.poll(find).toBeDefined();
  return panelOf(find());
}

test("a shortcut opens the panel, which lists the keys that the browser has bound", async ({ desk }) => {
  const panel = await openedBy(desk, "alt+shift+s");
  await panel.composer.press("Control+/");
  await expect(panel.page.getByRole("dialog")).toContainText("Open the side panelAltShiftS");
  await expect(panel.page.getByRole("dialog")).toContainText("Add the selection to your messageAltShiftD");
});

test("a shortcut adds the selection from a site that was never allowed", async ({ desk }) => {
  await desk.page.locator("p").selectText();
  await expect(chipsOf(await openedBy(desk, "alt+shift+d"))).toHaveText(["Stir until it thickens."]);
});

test("the browser's prompts for the tabs and then for the site end in the page's chip", async ({ desk }) => {
  const panel = await desk.sidewire.openPanel();
  await desk.page.bringToFront();
  const dialog = panel.page.getByRole("dialog");
  async function choose() {
    await panel.button("Attach").click();
    await panel.page.getByRole("menuitem", { name: "This page as text" }).click();
  }
  /** Nothing tells when the prompt is ready, and keys that come too early may deny it. Then it is asked for again. */
  async function allow(wanted) {
    let isAsked = false;
    const step = async () => {
      if (await panel.page.evaluate((wanted) => chrome.permissions.contains(wanted), wanted)) return true;
      const isDenied = await panel.page.getByRole("alert").isVisible();
      if (isDenied) await choose();
      if (isAsked && !isDenied) desk.press("Tab", "Return");
      else await panel.button("Allow").click();
      isAsked = true;
      return false;
    };
    await expect.poll(step, { intervals: [2000] }).toBe(true);
  }

  await choose();
  await expect(dialog).toContainText("browsing history");
  await allow({ permissions: ["tabs"] });
  await expect(dialog).toContainText("site.test");
  await allow({ origins: ["http://site.test/*"] });
  await expect(chipsOf(panel)).toHaveText(["Recipes"]);
});
