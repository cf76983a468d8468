import { expect } from "@playwright/test";
import { Chromium, ORIGIN } from "./chromium.ts";
import { MODEL } from "./model-server.ts";

/** The parts of a panel that tests speak of. */
export function panelOf(page) {
  const log = page.getByRole("log");
  const composer = page.getByRole("textbox", { name: "Message", exact: true });
  return {
    page,
    composer,
    status: page.getByRole("status"),
    questions: log.locator('[data-role="user"]'),
    replies: log.locator('[data-role="assistant"]'),
    outbox: page.getByRole("list", { name: "Outbox" }).getByRole("listitem"),
    button: (name) => page.getByRole("button", { name, exact: true }),
    async send(text) {
      await composer.fill(text);
      await composer.press("Enter");
      await expect(composer).toHaveValue("");
    },
  };
}

/** A browser with the extension, and what a user does with it. */
export class Sidewire extends Chromium {
  /** Opens one of the extension's pages in a tab. */
  async tab(name) {
    const page = await this.context.newPage();
    // Just after a launch the extension may not be loaded yet.
    await expect(() => page.goto(`${ORIGIN}/${name}`)).toPass();
    return page;
  }

  /** Runs `script` in an extension page that opens no port, with a user's gesture. */
  async evaluate(script, argument) {
    const page = await this.tab("manifest.json");
    try {
      return await page.evaluate(script, argument);
    } finally {
      await page.close();
    }
  }

  async addConnection({ kind, name = kind, address, token = "", model }) {
    const page = await this.tab("options.html");
    await page.getByRole("button", { name: "Add connection" }).click();
    await page.getByLabel("Kind").selectOption({ label: kind });
    await page.getByLabel("Name").fill(name);
    await page.getByLabel("Address").fill(address);
    await page.getByLabel("Token").fill(token);
    if (model) await page.getByLabel("Model").fill(model);
    await page.getByRole("button", { name: "Save" }).click();
    await expect(page.getByLabel("Address")).toBeHidden();
    await page.close();
  }

  addHost(host) {
    return this.addConnection({ kind: "Statewire host", address: host.url, token: host.token });
  }

  addModel(model) {
    return this.addConnection({ kind: "OpenAI-compatible", address: model.url, model: MODEL });
  }

  async #surface(name, open) {
    const known = new Set(this.context.pages());
    await open();
    const find = () => this.context.pages().find((page) => !known.has(page) && page.url().endsWith(name));
    await expect.poll(find).toBeDefined();
    return find();
  }

  /** The real side panel, in the first window or in a new one. */
  async openPanel({ newWindow = false } = {}) {
    const open = async (newWindow) => {
      const window = newWindow
        ? await chrome.windows.create({ url: "about:blank" })
        : (await chrome.windows.getAll())[0];
      await chrome.sidePanel.open({ windowId: window.id });
    };
    return panelOf(await this.#surface("sidepanel.html", () => this.evaluate(open, newWindow)));
  }

  /** The panel's page in a tab, whose size a test can set. */
  async panelInTab(size = { width: 400, height: 800 }) {
    const page = await this.tab("sidepanel.html");
    await page.setViewportSize(size);
    return panelOf(page);
  }

  /** The real popup. It closes when it loses the focus, so the tab that opens it stays. */
  async openPopup() {
    const opener = await this.tab("manifest.json");
    return this.#surface("popup.html", () => opener.evaluate(() => chrome.action.openPopup()));
  }

  async closeViews() {
    await this.context.newPage();
    const views = this.context.pages().filter((page) => /\/(sidepanel|popup|options)\.html/.test(page.url()));
    await Promise.all(views.map((page) => page.close()));
  }

  /** Stops the worker at once, as the browser may at any time. */
  async killWorker() {
    const page = this.context.pages().find((page) => !page.url().startsWith(ORIGIN)) ?? (await this.context.newPage());
    const session = await this.context.newCDPSession(page);
    await session.send("ServiceWorker.enable");
    await session.send("ServiceWorker.stopAllWorkers");
    await session.detach();
  }

  badge() {
    return this.evaluate(() => chrome.action.getBadgeText({}));
  }
}
