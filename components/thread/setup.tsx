import "./setup.css";
import { t } from "#i18n";
import type { ThreadSetup } from "../../lib/model/thread.ts";
import { useWatch } from "../../lib/react/use-watch.ts";
import { useApp } from "../../lib/react/worker/app.ts";
import { newThread } from "../../lib/react/worker/navigation.ts";
import { useOpenThread, useThread } from "../../lib/react/worker/thread-context.tsx";
import { attempt, reportError } from "../panel/trouble.tsx";
import { Select } from "../ui/field.tsx";
import { FolderField } from "./folder-field.tsx";
import { ModelFields } from "./model-fields.tsx";
import { useConnection } from "./use-connection.ts";

/** What can be chosen for a thread until its host has made it. */
export function Setup() {
  const { draft } = useOpenThread();
  const connections = useApp((view) => view.connections);
  const connection = useConnection();
  const setup = useWatch(draft.state, (state) => state.setup);
  const unmade = useThread((view) => view.unmade);
  if (!connection) return null;
  const choose = (change: ThreadSetup) => draft.choose(change).catch(reportError);
  return (
    <div className="setup stack">
      <div>
        <h2>{t(unmade ? "thread.unmade" : "thread.greeting")}</h2>
        <p className="muted">{t(unmade ? "thread.unmadeHint" : "thread.greetingHint")}</p>
      </div>
      {!unmade && connections.length > 1 && (
        <Select
          label={t("thread.connection")}
          value={connection.id}
          onChange={({ target }) => attempt(newThread(target.value))}
        >
          {connections.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </Select>
      )}
      {connection.setup.includes("folder") && (
        <FolderField
          connectionId={connection.id}
          value={setup.folder ?? ""}
          onChange={(folder) => choose({ folder })}
        />
      )}
      <ModelFields
        connectionId={connection.id}
        fields={connection.setup}
        value={{ ...setup, model: setup.model ?? connection.model }}
        onChange={choose}
      />
    </div>
  );
}
