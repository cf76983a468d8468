import browser from "webextension-polyfill";
import { capture } from "../../capture/capture.ts";
import { recorder } from "../../capture/recorder.ts";
import type { Platform } from "../platform.ts";
import { showBadge } from "./badge.ts";
import { showTarget } from "./menu.ts";
import { notify } from "./notifications.ts";

const ALARM = "wake";

/**
 * A worker is stopped 30 s after its last event or extension API call, whatever ports and fetches are open:
 * https://developer.chrome.com/docs/extensions/develop/concepts/service-workers/lifecycle
 */
const HEARTBEAT_MS = 20_000;

let heartbeat: ReturnType<typeof setInterval> | undefined;

function keepAwake(on: boolean): void {
  clearInterval(heartbeat);
  if (!on) return;
  // The idle time that had passed before now counts too.
  void browser.runtime.getPlatformInfo();
  heartbeat = setInterval(() => browser.runtime.getPlatformInfo(), HEARTBEAT_MS);
}

let scheduling: Promise<unknown> = Promise.resolve();

async function schedule(ms: number | undefined): Promise<unknown> {
  if (ms === undefined) return browser.alarms.clear(ALARM);
  const periodInMinutes = ms / 60_000;
  // Making it again would put it off, and a worker that kept dying would never be woken.
  const alarm = await browser.alarms.get(ALARM);
  if (alarm?.periodInMinutes !== periodInMinutes) return browser.alarms.create(ALARM, { periodInMinutes });
}

export const platform: Platform = {
  hasPermission: (origins) => browser.permissions.contains({ origins }),
  keepAwake,
  wakeEvery(ms) {
    scheduling = scheduling.then(() => schedule(ms)).catch(reportError);
  },
  showBadge,
  showTarget,
  notify,
  withdraw: (id) => void browser.notifications.clear(id),
  capture,
  recorder,
};
