import { useCallback } from "react";
import { t } from "#i18n";
import type { SetupField } from "../../lib/model/connection.ts";
import type { ThreadSetup } from "../../lib/model/thread.ts";
import { app } from "../../lib/react/worker/app.ts";
import { useQuery } from "../panel/use-query.ts";
import { Select, TextArea, TextField } from "../ui/field.tsx";

type ChoiceProps = {
  label: string;
  value?: string;
  choices: readonly { id: string; name?: string }[];
  onChange(id: string): void;
};

function Choices({ label, value = "", choices, onChange }: ChoiceProps) {
  return (
    <Select label={label} value={value} onChange={({ target }) => onChange(target.value)}>
      {!choices.some(({ id }) => id === value) && <option value={value}>{value || t("thread.default")}</option>}
      {choices.map(({ id, name }) => (
        <option key={id} value={id}>
          {name ?? id}
        </option>
      ))}
    </Select>
  );
}

type ModelFieldsProps = {
  connectionId: string;
  fields: readonly SetupField[];
  value: ThreadSetup;
  /** The levels of effort, where the list of models does not give them. */
  efforts?: readonly string[];
  onChange(change: ThreadSetup): void;
};

/** Those of model, effort and system prompt that are among `fields`. */
export function ModelFields({ connectionId: id, fields, value, efforts, onChange }: ModelFieldsProps) {
  const listed = fields.includes("model");
  const models = useQuery(
    useCallback(() => (listed ? app.call("connection/models", { id }) : undefined), [id, listed]),
  );
  const levels = models.value?.find((model) => model.id === value.model)?.efforts ?? efforts ?? [];
  const unlisted = models.problem !== undefined || models.value?.length === 0;
  return (
    <>
      {listed && unlisted && (
        <TextField
          label={t("thread.model")}
          placeholder={t("thread.default")}
          value={value.model ?? ""}
          onChange={({ target }) => onChange({ model: target.value.trim() })}
        />
      )}
      {listed && !unlisted && (
        <Choices
          label={t("thread.model")}
          value={value.model}
          choices={models.value ?? []}
          onChange={(model) => onChange({ model, effort: undefined })}
        />
      )}
      {fields.includes("effort") && levels.length > 0 && (
        <Choices
          label={t("thread.effort")}
          value={value.effort}
          choices={levels.map((id) => ({ id }))}
          onChange={(effort) => onChange({ effort })}
        />
      )}
      {fields.includes("system") && (
        <TextArea
          label={t("thread.system")}
          placeholder={t("thread.systemHint")}
          value={value.system ?? ""}
          onChange={({ target }) => onChange({ system: target.value })}
        />
      )}
    </>
  );
}
