import browser from "webextension-polyfill";

/** Call it before any `await`: browsers open a panel only during the user's gesture. Without one it is a tab. */
export async function openPanel(windowId: number = browser.windows.WINDOW_ID_CURRENT): Promise<void> {
  try {
    await (browser.sidePanel ? browser.sidePanel.open({ windowId }) : browser.sidebarAction.open());
  } catch {
    const url = browser.runtime.getURL("/sidepanel.html");
    const open = await browser.runtime.getContexts({ documentUrls: [url] });
    if (open.length === 0) await browser.tabs.create({ url });
  }
}
