import browser from "webextension-polyfill";
import { t } from "#i18n";
import type { Need } from "../../model/view.ts";
import { problemText } from "../../model/wording.ts";

const MESSAGE_CHARS = 240;

function wordingOf(need: Need): [what: string, detail: string | undefined] {
  if (need.kind === "failure") return [t("notification.failure"), problemText(need.problem)];
  if (need.kind === "held") return [t("notification.held"), need.item.problem && problemText(need.item.problem)];
  const { request } = need;
  return request.type === "questions"
    ? [t("notification.question"), request.questions[0]?.question]
    : [t("notification.approval"), request.detail ?? request.toolName];
}

export async function showNotification(id: string, title: string, message: string): Promise<void> {
  const iconUrl = browser.runtime.getURL("/icon/128.png");
  await browser.notifications.create(id, { type: "basic", iconUrl, title, message: message.slice(0, MESSAGE_CHARS) });
}

export function notify(need: Need): Promise<void> {
  const [what, detail] = wordingOf(need);
  const thread = need.threadTitle ?? t("notification.untitled");
  return showNotification(need.id, what, detail ? `${thread}\n${detail}` : thread);
}
