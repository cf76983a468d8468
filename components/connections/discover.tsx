import { Radar } from "lucide-react";
import { useState } from "react";
import { t } from "#i18n";
import type { ConnectionInput } from "../../lib/model/connection.ts";
import { app, useApp } from "../../lib/react/worker/app.ts";
import { Button } from "../ui/button.tsx";
import { ProblemNotice } from "../ui/problem.tsx";
import { useTask } from "../ui/use-task.ts";
import { ConnectionForm } from "./connection-form.tsx";

/** Looks for servers on this computer, and only when asked to. One that is found opens the form, filled in. */
export function Discover({ variant }: { variant?: "primary" }) {
  const connections = useApp((view) => view.connections);
  const [found, setFound] = useState<readonly ConnectionInput[]>();
  const [chosen, setChosen] = useState<ConnectionInput>();
  const task = useTask();
  const fresh = found?.filter(({ address }) => !connections.some((known) => known.address.startsWith(address)));
  const look = () => task.run(async () => setFound(await app.call("connection/discover", {})));

  return (
    <div className="discover stack">
      <Button variant={variant} icon={Radar} aria-disabled={task.busy} onClick={() => task.busy || look()}>
        {t("connections.discover")}
      </Button>
      <div className="stack" aria-live="polite">
        {task.busy && <p className="hint">{t("connections.looking")}</p>}
        {!task.busy && fresh?.length === 0 && <p className="hint">{t("connections.noneFound")}</p>}
        {fresh?.map((server) => (
          <div key={server.address} className="found card">
            <p>
              <b>{server.name}</b> <span className="hint">{server.address}</span>
            </p>
            <Button size="small" onClick={() => setChosen(server)}>
              {t("connections.connect")}
            </Button>
          </div>
        ))}
      </div>
      {task.problem && <ProblemNotice role="alert" problem={task.problem} />}
      {chosen && <ConnectionForm initial={chosen} onClose={() => setChosen(undefined)} />}
    </div>
  );
}
