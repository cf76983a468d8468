import { test as base, expect } from "./extension.ts";
import { FOLDER } from "./fake-hub/hub.ts";
import { startFakeHub } from "./fake-hub/server.ts";

export { expect };

/** Connects by the auth URL alone, and opens the panel on a new thread in `folder`. */
export async function openHubPanel(sidewire, authUrl, folder = FOLDER) {
  await sidewire.addConnection({ kind: "Evener hub", address: authUrl });
  const panel = await sidewire.panelInTab();
  await panel.page.getByLabel("Folder").fill(folder);
  return panel;
}

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  async hub({}, use) {
    const hub = await startFakeHub();
    await use(hub);
    await hub.stop();
  },

  /** The panel, on a new thread of `hub`. */
  async panel({ sidewire, hub }, use) {
    await use(await openHubPanel(sidewire, hub.authUrl));
  },
});
