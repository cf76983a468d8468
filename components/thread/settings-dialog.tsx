import { useState } from "react";
import { t } from "#i18n";
import { parseThreadKey, type ThreadSettings } from "../../lib/model/thread.ts";
import { app, useApp } from "../../lib/react/worker/app.ts";
import type { ThreadLink } from "../../lib/react/worker/thread-link.ts";
import { FormDialog } from "../panel/form-dialog.tsx";
import { ModelFields } from "./model-fields.tsx";

export function SettingsDialog({ link, onClose }: { link: ThreadLink; onClose(): void }) {
  const [{ settings, capabilities, work }] = useState(link.view.get);
  const { connectionId } = parseThreadKey(link.key);
  const model = useApp((view) => view.connections.find(({ id }) => id === connectionId)?.model);
  const [changes, setChanges] = useState<ThreadSettings>({});
  return (
    <FormDialog
      title={t("thread.settings")}
      action={t("thread.apply")}
      onSubmit={() => app.call("thread/configure", { key: link.key, ...changes })}
      onClose={onClose}
    >
      <ModelFields
        connectionId={connectionId}
        fields={(["model", "effort", "system"] as const).filter((field) => capabilities.includes(field))}
        value={{ model, ...settings, ...changes }}
        efforts={work?.efforts}
        onChange={(change) => setChanges({ ...changes, ...change })}
      />
    </FormDialog>
  );
}
