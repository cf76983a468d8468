import browser, { type Tabs } from "webextension-polyfill";

export type PageTab = Tabs.Tab & { readonly id: number };

/** The page beside the panel. When the panel is itself a tab, that is the page that was last in front. */
export async function pageTab(): Promise<PageTab | undefined> {
  const [tabs, own] = await Promise.all([browser.tabs.query({ currentWindow: true }), browser.tabs.getCurrent()]);
  const others = tabs.filter((tab): tab is PageTab => tab.id !== undefined && tab.id !== own?.id);
  return others.find(({ active }) => active) ?? others.sort((a, b) => (b.lastAccessed ?? 0) - (a.lastAccessed ?? 0))[0];
}

/** Asks for the tab's site or, while its address is hidden, to see that. Call it in a user's gesture. */
export function askForAccess({ url }: PageTab): Promise<boolean> {
  if (!url) return browser.permissions.request({ permissions: ["tabs"] });
  const { protocol, hostname } = new URL(url);
  return browser.permissions.request({ origins: [`${protocol}//${hostname}/*`] });
}
