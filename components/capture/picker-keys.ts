/** A page cannot take the focus from the panel, so the panel passes the element picker's keys on to it. */
import browser from "webextension-polyfill";
import { pageTab } from "./page-tab.ts";

/** A tab with no picker has nobody to answer. */
const press = (tabId: number, pickerKey: string) => browser.tabs.sendMessage(tabId, { pickerKey }).catch(() => {});

/** The picker may have been started from the page's menu, of which the panel knows nothing. */
export async function cancelPicker(): Promise<void> {
  const tab = await pageTab();
  if (tab) await press(tab.id, "Escape");
}

/** Passes on the arrows and Enter until `picking` settles, except where the panel has a use for them. */
export async function withPickerKeys(tabId: number, picking: Promise<unknown>): Promise<void> {
  const listening = new AbortController();
  const pass = (event: KeyboardEvent) => {
    const { key, target } = event;
    if (!/^(Arrow|Enter$)/.test(key)) return;
    if (target instanceof Element && target.closest("input, textarea, select, dialog, [role=menu]")) return;
    event.preventDefault();
    void press(tabId, key);
  };
  addEventListener("keydown", pass, { signal: listening.signal });
  await picking.finally(() => listening.abort());
}
