import { ChevronDown } from "lucide-react";
import { t } from "#i18n";
import { useOpenThread, useThread } from "../../lib/react/worker/thread-context.tsx";
import { showDialog } from "../panel/dialogs.tsx";
import { onDemand } from "../panel/on-demand.tsx";
import { useConnection } from "../thread/use-connection.ts";
import { Button } from "../ui/button.tsx";

const SettingsDialog = onDemand(async () => (await import("../thread/settings-dialog.tsx")).SettingsDialog);

export function ModelButton() {
  const { link } = useOpenThread();
  const usual = useConnection()?.model;
  const model = useThread((view) => view.settings.model) ?? usual;
  const offered = useThread(
    ({ fresh, capabilities }) => !fresh && (capabilities.includes("model") || capabilities.includes("system")),
  );
  if (!offered) return null;
  return (
    <Button
      className="model-button"
      variant="quiet"
      size="small"
      title={t("thread.settings")}
      onClick={() => showDialog("settings", (close) => <SettingsDialog link={link} onClose={close} />)}
    >
      <span className="truncate">{model ?? t("thread.model")}</span>
      <ChevronDown />
    </Button>
  );
}
