import { Keyboard, Settings } from "lucide-react";
import { t } from "#i18n";
import { useOpenThread, useThread } from "../../lib/react/worker/thread-context.tsx";
import { ThreadActions } from "../thread-list/thread-actions.tsx";
import { MenuItem } from "../ui/menu.tsx";
import { SessionActions } from "../work/session-actions.tsx";
import { showOptions, showShortcuts } from "./commands.tsx";
import { reportError } from "./trouble.tsx";

export function PanelMenu() {
  const { link } = useOpenThread();
  const fresh = useThread((view) => view.fresh);
  const title = useThread((view) => view.title);
  const archived = useThread((view) => view.archived ?? false);
  const capabilities = useThread((view) => view.capabilities);
  return (
    <>
      {!fresh && (
        <>
          <ThreadActions thread={{ id: link.key, title, archived }} capabilities={capabilities} onError={reportError} />
          <hr />
          <SessionActions />
        </>
      )}
      <MenuItem icon={Settings} onClick={showOptions}>
        {t("panel.connections")}
      </MenuItem>
      <MenuItem icon={Keyboard} onClick={showShortcuts}>
        {t("panel.shortcuts")}
      </MenuItem>
    </>
  );
}
