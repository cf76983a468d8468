import { test as base } from "@playwright/test";
import { startModelServer } from "./model-server.ts";
import { startNodeHost } from "./node-host.ts";
import { Sidewire } from "./sidewire.ts";

export { expect } from "@playwright/test";

/** Each fixture starts only for a test that names it, and is new for that test. */
export const test = base.extend({
  /** Options for the browser: `test.use({ chromiumOptions: { flags } })`. */
  chromiumOptions: [{}, { option: true }],

  async sidewire({ chromiumOptions }, use) {
    const sidewire = new Sidewire(chromiumOptions);
    await use(await sidewire.start());
    await sidewire.dispose();
  },

  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  async model({}, use) {
    const model = await startModelServer();
    await use(model);
    await model.stop();
  },

  /** The Node host, on `model`. */
  async host({ model }, use) {
    const host = await startNodeHost({ model });
    await use(host);
    await host.dispose();
  },
});
