import browser, { type Tabs } from "webextension-polyfill";

export type PageTab = Tabs.Tab & { readonly id: number };

/** The page beside the panel. When the panel is itself a tab, that is the page that was last in front. */
export async function pageTab(): Promise<PageTab | undefined> {
  const [tabs, own] = await Promise.all([browser.tabs.query({ currentWindow: true }), browser.tabs.getCurrent()]);
  const others = tabs.filter((tab): tab is PageTab => tab.id !== undefined && tab.id !== own?.id);
  return others.find(({ active }) => active) ?? others.sort((a, b) => (b.lastAccessed ?? 0) - (a.lastAccessed ?? 0))[0];
}

/** Asks for the tab's site, and first, if its address is hidden, to see that. Call it in a user's gesture. */
export async function askForSite({ id, url }: PageTab): Promise<boolean> {
  if (!url && !(await browser.permissions.request({ permissions: ["tabs"] }))) return false;
  const { protocol, hostname } = new URL(url ?? (await browser.tabs.get(id)).url ?? "about:blank");
  // No permission opens any other kind of page, as the next attempt will say.
  return !protocol.startsWith("http") || browser.permissions.request({ origins: [`${protocol}//${hostname}/*`] });
}
