import { Plus } from "lucide-react";
import { t } from "#i18n";
import { Discover } from "../connections/discover.tsx";
import { Button } from "../ui/button.tsx";
import { showOptions } from "./commands.tsx";
import { Trouble } from "./trouble.tsx";

export function FirstRun() {
  return (
    <main className="first-run">
      <img src="/icon/128.png" alt="" width={48} height={48} />
      <h1>{t("panel.welcome")}</h1>
      <p className="muted">{t("panel.welcomeHint")}</p>
      <Discover />
      <Button icon={Plus} onClick={showOptions}>
        {t("panel.addConnection")}
      </Button>
      <Trouble />
    </main>
  );
}
