import { t } from "#i18n";
import type { ModelChoice } from "../../lib/model/connection.ts";
import { TextField } from "../ui/field.tsx";

type ModelFieldProps = {
  value: string;
  /** Absent until the server has been asked. */
  offered?: readonly ModelChoice[];
  onChange(model: string): void;
  onFocus(): void;
};

/** Any id can be typed, and typing narrows the server's list. The list's room is kept, so no button moves. */
export function ModelField({ value, offered = [], onChange, onFocus }: ModelFieldProps) {
  const typed = value.trim().toLowerCase();
  const chosen = offered.some(({ id }) => id === value);
  const matching = offered.filter(({ id, name }) => `${id} ${name ?? ""}`.toLowerCase().includes(typed));
  const shown = chosen || !matching.length ? offered : matching;

  return (
    <div className="field">
      <TextField
        label={t("connections.model")}
        value={value}
        onChange={({ target }) => onChange(target.value)}
        onFocus={onFocus}
      />
      {shown.length ? (
        <select
          className="input offered"
          size={3}
          aria-label={t("connections.offered")}
          value={chosen ? value : ""}
          onChange={({ target }) => onChange(target.value)}
        >
          {/* React would otherwise select the first, which could then not be picked. */}
          <option value="" hidden />
          {shown.map(({ id, name }) => (
            <option key={id} value={id}>
              {name && name !== id ? `${name} (${id})` : id}
            </option>
          ))}
        </select>
      ) : (
        <p className="hint offered">{t("connections.offeredHint")}</p>
      )}
    </div>
  );
}
