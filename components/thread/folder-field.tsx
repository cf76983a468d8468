import { Folder } from "lucide-react";
import { useCallback, useRef } from "react";
import { t } from "#i18n";
import { app } from "../../lib/react/worker/app.ts";
import { focusComposer } from "../panel/commands.tsx";
import { useQuery } from "../panel/use-query.ts";
import { TextField } from "../ui/field.tsx";

export const FOLDER_ID = "folder-input";

const SUGGESTIONS = 5;

type FolderFieldProps = { connectionId: string; value: string; onChange(folder: string): void };

export function FolderField({ connectionId: id, value, onChange }: FolderFieldProps) {
  const input = useRef<HTMLInputElement>(null);
  const found = useQuery(useCallback(() => app.call("connection/folders", { id, prefix: value.trim() }), [id, value]));
  const suggestions = found.value?.filter((folder) => folder !== value).slice(0, SUGGESTIONS) ?? [];
  // After a separator the server lists what is inside, which may be nothing.
  const unknown = found.value?.length === 0 && /[^\s/\\]\s*$/.test(value);
  return (
    <div id={FOLDER_ID}>
      <TextField
        ref={input}
        label={t("thread.folder")}
        placeholder={t("thread.folderHint")}
        hint={unknown && t("thread.folderUnknown")}
        required
        pattern=".*\S.*"
        value={value}
        onChange={({ target }) => onChange(target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
          event.preventDefault();
          focusComposer();
        }}
      />
      {suggestions.length > 0 && (
        <ul className="plain-list folders" aria-label={t("thread.suggestions")}>
          {suggestions.map((folder) => (
            <li key={folder}>
              <button
                type="button"
                className="menu-item"
                onClick={() => {
                  onChange(folder);
                  input.current?.focus();
                }}
              >
                <Folder />
                <span className="truncate">{folder}</span>
              </button>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
