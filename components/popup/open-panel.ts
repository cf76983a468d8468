import browser from "webextension-polyfill";
import type { ThreadKey } from "../../lib/model/thread.ts";
import { app } from "../../lib/react/worker/app.ts";

/** False when the page is open in a tab. */
export const isPopup = (): boolean => browser.extension.getViews({ type: "popup" }).includes(window);

/** Both browsers open a panel only inside the click, so nothing may be awaited first: not even the window's id. */
export async function openPanel(windowId: number, key?: ThreadKey): Promise<void> {
  await Promise.all([
    key && app.call("thread/open", { key }),
    browser.sidePanel ? browser.sidePanel.open({ windowId }) : browser.sidebarAction.open(),
  ]);
  if (isPopup()) window.close();
}
