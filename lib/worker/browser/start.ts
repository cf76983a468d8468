import browser from "webextension-polyfill";
import { recorder } from "../../capture/recorder.ts";
import { systemRuntime } from "../../io/runtime.ts";
import { startPairing } from "../backends/hub/pairing.ts";
import { bootWorker } from "../worker.ts";
import { drivers } from "./drivers.ts";
import { startWithPages } from "./early-start.ts";
import { runItem } from "./menu.ts";
import { openPanel } from "./panel.ts";
import { platform } from "./platform.ts";
import { serveMessage, servePort } from "./views.ts";

/** A browser wakes the worker only for listeners that were added in its first turn, so none waits for the boot. */
export function start(): void {
  const booting = bootWorker({
    indexedDB,
    locks: navigator.locks,
    runtime: systemRuntime,
    platform,
    drivers,
    startPairing,
    // The browser ends a worker without telling it.
    signal: new AbortController().signal,
  });
  const wake = () => void booting.then((worker) => worker.wake());

  browser.runtime.onConnect.addListener((port) => servePort(booting, port));
  browser.runtime.onMessage.addListener((message: unknown, sender: browser.Runtime.MessageSender) =>
    serveMessage(booting, message, sender),
  );
  browser.runtime.onInstalled.addListener(async ({ reason }) => {
    // An extension that is loaded from the command line is installed anew at every launch.
    if (reason === "install" && !(await booting).isSetUp()) await browser.runtime.openOptionsPage();
  });
  for (const event of [browser.runtime.onStartup, browser.alarms.onAlarm]) event.addListener(wake);
  for (const event of [browser.permissions.onAdded, browser.permissions.onRemoved]) event.addListener(wake);
  addEventListener("online", wake);
  recorder.listen();
  startWithPages();

  browser.contextMenus.onClicked.addListener((info, tab) => runItem(booting, info, tab));
  browser.commands.onCommand.addListener((command, tab) =>
    command === "open-panel" ? openPanel(tab?.windowId) : runItem(booting, { menuItemId: command }, tab),
  );
  browser.notifications.onClicked.addListener(async (id) => {
    void openPanel();
    void browser.notifications.clear(id);
    await (await booting).openNeed(id);
    await browser.windows.update(browser.windows.WINDOW_ID_CURRENT, { focused: true });
  });
}
