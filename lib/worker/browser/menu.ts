import browser, { type Menus, type Tabs } from "webextension-polyfill";
import { t } from "#i18n";
import type { PageSource } from "../../model/attachment.ts";
import { problemOf } from "../../model/problem.ts";
import { problemText } from "../../model/wording.ts";
import type { MenuTarget } from "../platform.ts";
import type { SidewireWorker } from "../worker.ts";
import { showNotification } from "./notifications.ts";
import { openPanel } from "./panel.ts";

const SEND = "send-selection";
const NAME_CHARS = 40;

const ANYWHERE = ["page", "image", "link", "editable"] as const;

const ADD_ITEMS = [
  { kind: "selection", title: "menu.addSelection", contexts: ["selection"] },
  { kind: "link", title: "menu.addLink", contexts: ["link"] },
  { kind: "image", title: "menu.addImage", contexts: ["image"] },
  { kind: "page", title: "menu.addPage", contexts: ["page"] },
  { kind: "screenshot", title: "menu.addScreenshot", contexts: ANYWHERE },
  { kind: "element", title: "menu.addElement", contexts: ANYWHERE },
] as const;

/** In a menu `&` marks an access key, and `%s` stands for the selection. */
function label(name: string): string {
  const short = name.length > NAME_CHARS ? `${name.slice(0, NAME_CHARS).toWellFormed()}…` : name;
  return short.replaceAll("&", "&&").replaceAll("%s", "%\u2060s");
}

function sendTitle(target: MenuTarget): string {
  if (!target) return t("menu.sendNowhere");
  return target.title
    ? t("menu.send", { thread: label(target.title) })
    : t("menu.sendNew", { connection: label(target.connection) });
}

let updating = Promise.resolve();

/** The browser keeps the items while the worker sleeps, so they are made only when found missing. */
export function showTarget(target: MenuTarget): void {
  const title = sendTitle(target);
  const create = async () => {
    await browser.contextMenus.removeAll();
    browser.contextMenus.create({ id: SEND, title, contexts: ["selection"] });
    for (const item of ADD_ITEMS) {
      browser.contextMenus.create({ id: `add-${item.kind}`, title: t(item.title), contexts: [...item.contexts] });
    }
  };
  updating = updating.then(() => browser.contextMenus.update(SEND, { title })).catch(create);
}

/** Runs a menu item, or the shortcut of the same name. */
export async function runItem(
  booting: Promise<SidewireWorker>,
  info: Omit<Menus.OnClickData, "editable" | "modifiers">,
  tab: Tabs.Tab | undefined,
): Promise<void> {
  const item = ADD_ITEMS.find(({ kind }) => `add-${kind}` === info.menuItemId);
  if (item) void openPanel(tab?.windowId);
  const source: PageSource = {
    tabId: tab?.id ?? browser.tabs.TAB_ID_NONE,
    frameId: info.frameId,
    url: item?.kind === "image" ? info.srcUrl : info.linkUrl,
    selectionText: info.selectionText,
    page: { title: tab?.title, url: info.pageUrl ?? tab?.url },
  };
  const worker = await booting;
  if (item) return worker.addFromPage(item.kind, source);
  // The panel is likely closed, and the gesture that could open it is over.
  try {
    const refusal = await worker.sendSelection(source);
    if (refusal) await showNotification(SEND, t("notification.keptInDraft"), problemText(refusal));
  } catch (error) {
    await showNotification(SEND, t("notification.notAdded"), problemText(problemOf(error)));
  }
}
