import { useEffect } from "react";
import { t } from "#i18n";
import { app, useApp } from "../../lib/react/worker/app.ts";
import { openThread } from "../../lib/react/worker/navigation.ts";
import { Needs } from "../inbox/needs.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { attempt } from "./trouble.tsx";

export function NeedsDialog({ onClose }: { onClose(): void }) {
  const needs = useApp((view) => view.needs);
  useEffect(() => {
    app.setContext({ showsNeeds: true });
    return () => app.setContext({});
  }, []);
  return (
    <Dialog title={t("panel.needs")} onClose={onClose}>
      {needs.length === 0 && <p className="muted">{t("panel.noNeeds")}</p>}
      <Needs
        needs={needs}
        onOpen={(key) => {
          onClose();
          attempt(openThread(key));
        }}
      />
    </Dialog>
  );
}
