import browser from "webextension-polyfill";
import { t } from "#i18n";
import { Button } from "../ui/button.tsx";
import { Discover } from "./discover.tsx";

/** The panel before there is any connection. */
export function Welcome() {
  return (
    <div className="welcome stack">
      <img src="/icon/128.png" alt="" />
      <h2>{t("connections.welcome")}</h2>
      <p className="muted">{t("connections.welcomeBody")}</p>
      <Discover variant="primary" />
      <Button onClick={() => browser.runtime.openOptionsPage()}>{t("connections.byHand")}</Button>
    </div>
  );
}
