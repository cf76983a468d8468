import { setTimeout as sleep } from "node:timers/promises";

const LOOK_EVERY_MS = 20;
const PATIENCE_MS = 120_000;

/** What the panel shows, read in one step. */
function look() {
  const buttons = [...document.querySelectorAll("button")];
  return {
    draft: document.querySelector("[aria-label=Message]")?.value,
    status: document.querySelector("[role=status]")?.textContent ?? "",
    outbox: document.querySelectorAll("[aria-label=Outbox] > li").length,
    held: document.querySelector("[aria-label=Outbox] > [data-state=held]")?.textContent,
    canContinue: buttons.some((button) => button.textContent.trim() === "Continue"),
  };
}

/** Someone at the panel, who types, waits, and presses Continue when it is offered. */
export class User {
  #sidewire;
  #count;
  panel;

  constructor(sidewire, count) {
    this.#sidewire = sidewire;
    this.#count = count;
  }

  /** Returns the draft that the panel came back with. */
  async openPanel() {
    this.panel = await this.#sidewire.openPanel();
    const shown = await this.waitFor("the panel to open", ({ draft, status }) => draft !== undefined && status);
    return shown.draft;
  }

  async enter(text) {
    await this.panel.composer.fill(text);
    await this.panel.page.keyboard.press("Enter");
  }

  /** The composer empties only once the message is stored. */
  accepted() {
    return this.waitFor("the composer to accept a message", ({ draft }) => draft === "");
  }

  async hasEmptyComposer() {
    return (await this.panel.page.evaluate(look)).draft === "";
  }

  async waitFor(what, isSo) {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      const shown = await this.panel.page.evaluate(look);
      // Both servers keep what they need to tell whether a message arrived, so none is left to the user.
      if (shown.held) throw new Error(`A message was held: ${shown.held}`);
      if (shown.canContinue) await this.#continue();
      else if (isSo(shown)) return shown;
      if (Date.now() > deadline) {
        const page = await this.panel.page.evaluate(() => [location.href, document.body?.textContent.slice(-500)]);
        throw new Error(`Gave up waiting for ${what}: ${JSON.stringify({ ...shown, page })}`);
      }
      await sleep(LOOK_EVERY_MS);
    }
  }

  async #continue() {
    const button = this.panel.button("Continue");
    // It goes by itself if the run was only waiting for news of an earlier press.
    const pressed = await button.click({ timeout: 2000 }).then(
      () => true,
      () => false,
    );
    if (!pressed) return;
    this.#count("Continue pressed");
    await button.waitFor({ state: "hidden", timeout: 5000 }).catch(() => {});
  }
}
