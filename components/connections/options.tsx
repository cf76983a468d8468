import { Link2, PanelRight, Plus } from "lucide-react";
import { useState } from "react";
import { t } from "#i18n";
import type { ConnectionInput } from "../../lib/model/connection.ts";
import { useApp } from "../../lib/react/worker/app.ts";
import { openPanel } from "../popup/open-panel.ts";
import { Brand } from "../ui/brand.tsx";
import { Button } from "../ui/button.tsx";
import { ProblemNotice } from "../ui/problem.tsx";
import { ConnectionCard } from "./connection-card.tsx";
import { ConnectionForm } from "./connection-form.tsx";
import { Discover } from "./discover.tsx";
import { PairingDialog } from "./pairing-dialog.tsx";

const BLANK: ConnectionInput = { kind: "evener", name: "", address: "" };

export function Options({ windowId }: { windowId: number }) {
  const connections = useApp((view) => view.connections);
  const problem = useApp((view) => view.problem);
  const [dialog, setDialog] = useState<"add" | "pair">();
  const close = () => setDialog(undefined);

  return (
    <main className="options">
      <header className="options-head">
        <Brand />
        {connections.length > 0 && (
          <Button icon={PanelRight} onClick={() => openPanel(windowId)}>
            {t("popup.openPanel")}
          </Button>
        )}
      </header>
      {problem && <ProblemNotice problem={problem} />}
      <section className="stack">
        <div className="options-head">
          <h2>{t("connections.title")}</h2>
          <Button variant="primary" icon={Plus} onClick={() => setDialog("add")}>
            {t("connections.add")}
          </Button>
        </div>
        {connections.length ? (
          <ul className="plain-list stack">
            {connections.map((connection) => (
              <ConnectionCard key={connection.id} connection={connection} />
            ))}
          </ul>
        ) : (
          <p className="options-empty muted">{t("connections.empty")}</p>
        )}
      </section>
      <div className="options-ways">
        <section>
          <h2>{t("connections.localTitle")}</h2>
          <p className="muted">{t("connections.localBody")}</p>
          <Discover />
        </section>
        <section>
          <h2>{t("pairing.sectionTitle")}</h2>
          <p className="muted">{t("pairing.sectionBody")}</p>
          <Button icon={Link2} onClick={() => setDialog("pair")}>
            {t("pairing.title")}
          </Button>
        </section>
      </div>
      {dialog === "add" && <ConnectionForm initial={BLANK} onClose={close} />}
      {dialog === "pair" && <PairingDialog onClose={close} />}
    </main>
  );
}
