import { Bell, Ellipsis, PanelLeft, SquarePen } from "lucide-react";
import { t } from "#i18n";
import { useApp } from "../../lib/react/worker/app.ts";
import { useThread } from "../../lib/react/worker/thread-context.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { Menu } from "../ui/menu.tsx";
import { showNeeds, showThreads, startThread } from "./commands.tsx";
import { PanelMenu } from "./panel-menu.tsx";

function NeedsButton() {
  const count = useApp((view) => view.needs.length);
  if (count === 0) return null;
  return (
    <Button className="needs-button" size="small" icon={Bell} title={t("panel.needs")} onClick={showNeeds}>
      <span className="visually-hidden">{t("panel.needs")}</span> {count}
    </Button>
  );
}

export function Header() {
  const title = useThread((view) => view.title ?? (view.fresh || view.loading ? undefined : t("ui.untitled")));
  return (
    <header className="panel-header">
      <IconButton icon={PanelLeft} label={t("panel.threads")} onClick={showThreads} />
      <h1 className="truncate" dir="auto">
        {/* The browser already shows this name above the panel. */}
        {title ?? <span className="visually-hidden">Sidewire</span>}
      </h1>
      <NeedsButton />
      <IconButton icon={SquarePen} label={t("panel.newThread")} onClick={startThread} />
      <Menu icon={Ellipsis} label={t("panel.more")}>
        <PanelMenu />
      </Menu>
    </header>
  );
}
