import { AxeBuilder } from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { DATABASE } from "../../lib/store/schema.ts";

export const queuedOf = (panel) => panel.page.getByRole("list", { name: "Up next" }).getByRole("listitem");

export const logOf = (panel) => panel.page.getByRole("log");

/** Opens a menu and picks an item. */
export async function choose(button, name) {
  await button.click();
  await button.page().getByRole("menuitem", { name, exact: true }).click();
}

/** Sends a message, and returns the model's turn for the test to play. */
export async function startReply(panel, model, text) {
  const turn = model.next();
  await panel.send(text);
  return turn;
}

/** Sends a message and waits for the whole reply. */
export async function converse(panel, text) {
  await panel.send(text);
  await expect(panel.questions.last()).toContainText(text);
  await expect(panel.status).toContainText("Ready");
  await expect(logOf(panel).locator("[data-role]").last()).toHaveAttribute("data-role", "assistant");
}

export async function expectAccessible(page) {
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html).join(" ")}`)).toEqual([]);
  }
}

/** Keeps every write of the worker's waiting, until the handle's function is called. */
export const stallWrites = (page) =>
  page.evaluateHandle(async (name) => {
    const opening = indexedDB.open(name);
    await new Promise((resolve) => opening.addEventListener("success", resolve));
    const store = opening.result.transaction("setAside", "readwrite").objectStore("setAside");
    let stalled = true;
    const ask = () => stalled && store.count().addEventListener("success", ask);
    ask();
    return () => {
      stalled = false;
    };
  }, DATABASE);
