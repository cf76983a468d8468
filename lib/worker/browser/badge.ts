import browser from "webextension-polyfill";
import { t } from "#i18n";
import { coalesced } from "../../io/coalesced.ts";
import type { Badge } from "../platform.ts";

const MAX_COUNT = 999;
/** Most messages have left the outbox by then, so a send neither flashes the badge nor waits for it. */
const DELAY_MS = 200;

let wanted: Badge;
let shown: Badge | undefined;

const isShown = () => wanted.count === shown?.count && wanted.urgent === shown.urgent;

function draw(): void {
  if (isShown()) return;
  shown = wanted;
  const { count, urgent } = wanted;
  void browser.action.setBadgeText({ text: count > MAX_COUNT ? `${MAX_COUNT}+` : String(count || "") });
  void browser.action.setBadgeBackgroundColor({ color: urgent ? "#b3400b" : "#565d6b" });
  void browser.action.setBadgeTextColor({ color: "#ffffff" });
  void browser.action.setTitle({ title: count ? t("notification.badge", { count }) : "" });
}

const drawSoon = coalesced(draw, (run) => setTimeout(run, DELAY_MS));

export function showBadge(badge: Badge): void {
  wanted = badge;
  if (!isShown()) drawSoon();
}
